/* No request costs more because of what others have, or holds them up for long. Cost is counted in
 * the service's own steps, so these need no stopwatch. */
#include "tests/unit/rpc/rig.h"

/* A pass is two or three slices. */
#define FEW_PASSES 3

static struct end *start(void)
{
    rig_start(256 * MIB, 1024 * MIB);
    return rig_connect(1);
}

static uint64_t cost_of_settling(void)
{
    const uint64_t before = rig.cost;
    rig_settle();
    return rig.cost - before;
}

static uint64_t cost_of_changes(struct end *end)
{
    for (int i = 0; i < 1000; i++)
        rig_tell(end, "timer.set", "{'name':'user/me/t','after':999,'lifetime':'memory'}");
    return cost_of_settling();
}

TEST_EACH(an_event_costs_no_more_beside_subscriptions_that_do_not_want_it, 5)
{
    static const char *const others[] = {
        "{'match':'user/%d/*','changes':true}",         "{'match':'*/%d','changes':true}",
        "{'match':'user/*/%d','changes':true}",         "{'match':'user/%d*x*','changes':true}",
        "{'match':['*','user/me/t','%d'],'runs':true}",
    };
    struct end *end = start();
    rig_tell(rig_connect(1), "subscribe", "{'match':'user/me/*','changes':true}");
    rig_settle();
    const uint64_t alone = cost_of_changes(end);
    for (int i = 0; i < 2000; i++)
        rig_tell(rig_connect(1), "subscribe", "%s", test_format(others[_i], i));
    rig_settle();
    ck_assert_uint_lt(cost_of_changes(end), 2 * alone);
}

static uint64_t cost_of_resuming(int clients, const char *format)
{
    for (int i = 0; i < clients; i++)
        rig_tell(rig_connect(1), "subscribe", "{'match':'%s','resume':0}", test_format(format, i));
    return cost_of_settling();
}

TEST_EACH(ten_times_the_resumes_cost_ten_times_as_much, 2)
{
    const char *format = _i ? "user/%d/*" : "*";
    rig_fire(start(), "user/%d/t", _i ? 2000 : 100);
    const uint64_t of_few = cost_of_resuming(100, format);
    ck_assert_uint_le(cost_of_resuming(1000, format), 12 * of_few);
}

static void expect_prompt_answers_until_done(struct end *bystander, struct end *busy)
{
    int answers = 0;
    for (; !rig_hear(busy); answers++) {
        rig_ask(bystander, "daemon.info", "{}");
        for (int passes = 0; !rig_hear(bystander); passes++) {
            if (passes == FEW_PASSES)
                test_fail("the bystander was kept waiting");
            rig_pass();
        }
    }
    ck_assert_int_gt(answers, 4);
}

TEST_EACH(a_megabyte_of_broken_json_holds_nobody_up, 4)
{
    static const char *const shapes[][3] = {
        {"[", "[", ""}, {"{'a':'", "\\", "x"}, {"{'a':'", "\xff", "'}"}, {"{'a':'", "x", "',}"}};
    struct end *end = start();
    rig_say(end, "%s%s%s", shapes[_i][0], rig_filler(shapes[_i][1][0], MIB - 10), shapes[_i][2]);
    expect_prompt_answers_until_done(rig_connect(1), end);
    expect_json(json_parse(end->line), "{'error':{'data':{'kind':'parse_error'}}}");
}

TEST(a_replay_through_a_thousand_patterns_holds_nobody_up)
{
    struct end *end = start();
    rig_fire(end, "t%d", 500);
    for (int i = 1; i < LIMIT_WILDCARD_PATTERNS; i++)
        rig_tell(end, "subscribe", "{'match':'*x%d*'}", i);
    rig_settle();
    rig_tell(end, "subscribe", "{'match':'*x*','resume':0}");
    rig_ask(end, "daemon.info", "{}");
    expect_prompt_answers_until_done(rig_connect(1), end);
}

static uint64_t cost_of_soonest(struct end *end)
{
    rig_ask(end, "timer.list", "{'soonest':true,'limit':2}");
    const uint64_t cost = cost_of_settling();
    rig_expect(end, "{'result':{'timers':[{'name':'scaled'},{'name':'job4099'}]}}");
    return cost;
}

TEST(soonest_costs_no_more_beside_many_timers_whatever_else_there_is)
{
    struct end *end = start();
    for (int i = 0; i < 4100; i++) {
        rig_tell(end, "timer.set", "{'name':'job%d','after':0,'every':%d,'queue':'q'}", i,
                 50000 - 10 * i);
        rig_tell(end, "clock.create", "{'name':'c%d','scale':2}", i);
        rig_tell(end, "timer.set", "{'name':'c%d','after':%d,'clock':'c%d'}", i, 500000 + i, i);
    }
    rig_tell(end, "timer.set", "{'name':'scaled','after':10000,'clock':'c7'}");
    rig_settle();
    const uint64_t among_few = cost_of_soonest(end);
    for (int i = 0; i < 30000; i++)
        rig_tell(end, "timer.set", "{'name':'t%d','after':'9d','lifetime':'memory'}", i);
    rig_settle();
    ck_assert_uint_lt(cost_of_soonest(end), among_few * 3 / 2);
}

TEST(soonest_shows_each_timer_once_while_jobs_end_and_others_list)
{
    struct end *worker = start();
    for (int i = 0; i < 5000; i++)
        rig_tell(worker, "timer.set", "{'name':'t%d','after':0,'every':%d,'queue':'q'}", i,
                 1000 + i);
    rig_settle();
    rig_tell(worker, "job.take", "{'queue':'q'}");
    struct end *listers[] = {rig_connect(1), rig_connect(1)};
    for (size_t i = 0; i < COUNT_OF(listers); i++)
        rig_ask(listers[i], "timer.list", "{'soonest':true,'limit':200}");
    for (int job = 1; job <= 150; job++)
        rig_tell(worker, "job.ack", "{'job':'%d'}", job);
    for (size_t i = 0; i < COUNT_OF(listers); i++) {
        const json_t *timers = json_at(rig_next(listers[i]), "result.timers");
        for (size_t n = 0; n < 200; n++)
            expect_json(json_array_get(timers, n), "{'name':'t%zu'}", n);
    }
    rig_ask(listers[0], "timer.get", "{'name':'t149'}");
    rig_expect(listers[0], "{'result':{'state':'running'}}");
}
