/* What was given is used or refused, and whoever waits for an answer gets one. */
#include "tests/unit/rpc/rig.h"

#define SET "'jsonrpc':'2.0','method':'timer.set','params':{'name':'t','after':99,'payload':"

static struct end *start(void)
{
    rig_start(64 * MIB, 1024 * MIB);
    return rig_connect(1);
}

static void expect_nothing_more(struct end *end)
{
    rig_say(end, "{'jsonrpc':'2.0','id':'end','method':'daemon.stats'}");
    rig_expect(end, "{'id':'end','result':{'timers':0}}");
}

static const char *bad_payload(int which, const char **kind)
{
    const char *const cases[][2] = {
        {"'\\ud83d'", "invalid_params"},
        {test_format("['%s\\udc00']", rig_filler('x', 40 * KIB)), "invalid_params"},
        {"{'a\\u0000':1}", "parse_error"},
        {"'\xff'", "parse_error"},
        {"'a\tb'", "parse_error"},
        {test_format("%s%s", rig_filler('[', 5000), rig_filler(']', 5000)), "parse_error"},
        {test_format("'%s'", rig_filler('x', 100 * KIB)), "limit"},
        {test_format("'%s'", rig_filler('x', MIB)), "limit"},
        {test_format("{'id':6,'x':'%s,\\'id\\':5}','y':{'z':1,'id':4}}", rig_filler('x', 2 * MIB)),
         "limit"},
    };
    *kind = cases[which][1];
    return cases[which][0];
}

TEST_EACH(a_refused_payload_is_answered_with_the_id_wherever_that_stands, 9)
{
    const char *kind;
    const char *payload = bad_payload(_i, &kind);
    struct end *end = start();
    rig_say(end, "{'id':7," SET "%s}}", payload);
    rig_expect(end, "{'id':7,'error':{'data':{'kind':'%s'}}}", kind);
    rig_say(end, "{" SET "%s},'id':'last' }\r", payload);
    rig_expect(end, "{'id':'last','error':{'data':{'kind':'%s'}}}", kind);
    rig_say(end, "{" SET "%s},'id':8,'trace':{'a':1,'id':9}}", payload);
    rig_expect(end, "{'id':8,'error':{'data':{'kind':'%s'}}}", kind);
    expect_nothing_more(end);
}

TEST(an_id_inside_a_line_that_is_too_long_is_not_taken_for_the_requests)
{
    const char *kind;
    struct end *end = start();
    rig_say(end, "{" SET "%s}}", bad_payload(8, &kind));
    rig_expect(end, "{'id':null,'error':{'data':{'kind':'limit'}}}");
    expect_nothing_more(end);
}

TEST(half_a_surrogate_names_its_param_and_spares_the_rest_of_a_batch)
{
    struct end *end = start();
    rig_say(end, "[{'id':1," SET "'\\ud83d'}},{'jsonrpc':'2.0','id':2,'method':'daemon.info'}]");
    rig_expect(end, "[{'id':1,'error':{'data':{'kind':'invalid_params','param':'payload'}}},"
                    "{'id':2,'result':{}}]");
}

TEST(too_many_values_are_answered_with_the_id)
{
    char *zeros = rig_filler('0', 2 * LIMIT_LINE_VALUES + 1);
    for (size_t i = 1; zeros[i]; i += 2)
        zeros[i] = ',';
    struct end *end = start();
    rig_say(end, "{" SET "[%s]},'id':3}", zeros);
    rig_expect(end, "{'id':3,'error':{'data':{'kind':'limit'}}}");
}

TEST(a_request_with_no_id_gets_no_reply_whatever_is_wrong_with_it)
{
    struct end *end = start();
    rig_say(end, "{'jsonrpc':'2.0','method':'daemon.info','trace':1}");
    rig_say(end, "{'jsonrpc':'2.0','method':'timer.set','parms':{}}");
    rig_say(end, "{'jsonrpc':'2.0','method':'timer.sit'}");
    rig_say(end, "{" SET "'\\ud83d'}}");
    rig_say(end, "{" SET "'%s'}}", rig_filler('x', 100 * KIB));
    rig_say(end, "[{" SET "1,'colour':1}}]");
    expect_nothing_more(end);
}

TEST(what_a_method_would_not_use_is_refused)
{
    struct end *end = start();
    rig_say(end, "{'id':1," SET "1,'colour':1}}");
    rig_expect(end, "{'error':{'data':{'kind':'invalid_params','param':'colour'}}}");
    rig_say(end, "{'jsonrpc':'2.0','id':2,'method':'timer.list','parms':{'match':'a'}}");
    rig_expect(end, "{'id':2,'error':{'data':{'kind':'invalid_request'}}}");
    rig_ask(end, "subscribe", "{'since':0,'resume':0}");
    rig_expect(end, "{'error':{'data':{'kind':'invalid_params','param':'resume'}}}");
    expect_nothing_more(end);
}

TEST(a_payload_reaches_a_firing_a_replay_and_a_job_with_its_own_digits)
{
    const char *payload = "[100000000000000000000,123456789012345678.12,-1e400,0.1,1.0]";
    struct end *end = start();
    rig_tell(end, "subscribe", "{}");
    rig_tell(end, "job.take", "{'queue':'q'}");
    rig_tell(end, "timer.set", "{'name':'t','after':0,'queue':'q','payload':%s}", payload);
    rig_settle();
    struct end *late = rig_connect(1);
    rig_tell(late, "subscribe", "{'resume':0}");
    rig_settle();
    ck_assert(rig_hear(end) && rig_line_has(end, payload));
    ck_assert(rig_hear(late) && text_equal(late->line, end->line));
    ck_assert(rig_hear(end) && rig_line_has(end, "job.assigned") && rig_line_has(end, payload));
}

TEST(a_timer_shows_its_next_occurrence_without_jitter_even_while_paused)
{
    struct end *end = start();
    rig_call(end, "timer.set", "{'name':'t','at':4102444800,'jitter':'1d'}");
    const json_t *timer = rig_call(end, "timer.get", "{'name':'t'}");
    ck_assert_double_gt(number_at(timer, "delay"), 0);
    ck_assert_double_eq_tol(number_at(timer, "due") - number_at(timer, "delay"), 4102444800, 1e-3);
    rig_call(end, "timer.pause", "{'name':'t'}");
    expect_json(rig_call(end, "timer.get", "{'name':'t'}"), "{'due':null,'nominal':4102444800}");
}

TEST(the_statistics_count_the_firings_that_cannot_be_replayed)
{
    struct end *end = start();
    rig_fire(end, "t%d", LIMIT_RECENT_FIRINGS);
    expect_json(rig_call(end, "daemon.stats", "{}"), "{'forgotten':0}");
    rig_fire(end, "t%d", 3);
    expect_json(rig_call(end, "daemon.stats", "{}"), "{'forgotten':3}");
}
