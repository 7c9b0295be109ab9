/* Calendar timers with the rest of the daemon. Real dates are a second apart at best, so each test
 * watches several timers over the same few seconds. Load may make any firing late: what is checked
 * is how the dates are accounted for. */
#include <signal.h>
#include <time.h>

#include "tests/support/support.h"

#define EACH_SECOND "'cron':'* * * * * *'"
#define YEAR_2100 4102444800LL

/* A client that hears the firings of one timer. */
static struct client *listen_to(struct daemon *daemon, const char *name)
{
    struct client *client = client_connect(daemon);
    call(client, "subscribe", "{'match':'%s'}", name);
    return client;
}

static json_t *next_firing(struct client *listener)
{
    return expect_event(listener, "timer.fired", "{}");
}

static json_t *last_firing(struct client *listener)
{
    for (;;) {
        json_t *firing = next_firing(listener);
        if (json_is_true(json_at(firing, "last")))
            return firing;
    }
}

/* The date before a timer's first, which is the same for all its firings if none is lost. */
static long long origin_of(const json_t *firing)
{
    return (long long)number_at(firing, "due") - integer_at(firing, "seq");
}

static void wait_until(long long second)
{
    WAIT_UNTIL(time(NULL) >= second);
}

TEST(calendar_timers_keep_to_their_dates_and_end)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    struct client *counted = listen_to(daemon, "counted");
    struct client *jittered = listen_to(daemon, "jittered");
    struct client *fraction = listen_to(daemon, "fraction");
    call(client, "timer.set", "{'name':'counted'," EACH_SECOND ",'times':2,'missed':'all'}");
    call(client, "timer.set",
         "{'name':'jittered'," EACH_SECOND ",'times':2,'missed':'all','jitter':0.5}");
    call(client, "timer.set", "{'name':'fraction','calendar':'*:*:0.25/1','times':1,'payload':7}");

    json_t *first = expect_event(counted, "timer.fired", "{'seq':1,'count':1,'last':false}");
    expect_event(counted, "timer.fired", "{'seq':2,'count':1,'last':true,'due':%lld}",
                 integer_at(first, "due") + 1);
    ck_assert(number_at(first, "time") >= number_at(first, "due"));
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'counted'}");

    first = next_firing(jittered);
    json_t *second = next_firing(jittered);
    ck_assert_int_eq(origin_of(first), origin_of(second));
    const double put_off = number_at(first, "due") - (double)(origin_of(first) + 1);
    ck_assert(put_off > 0 && put_off <= 0.5);

    first = expect_event(fraction, "timer.fired", "{'last':true,'payload':7}");
    ck_assert(number_at(first, "due") == (double)origin_of(first) + 1.25);
}

TEST(until_ends_a_calendar_with_its_last_date)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = listen_to(daemon, "a");
    /* Under load, the request itself may arrive after `until`. */
    long long until;
    json_t *reply;
    int tries = 0;
    do {
        until = time(NULL) + 1 + tries++;
        reply = try_call(client, "timer.set", "{'name':'a'," EACH_SECOND ",'until':%lld.5}", until);
    } while (!json_object_get(reply, "result") && tries < 10);
    expect_json(reply, "{'result':{'outcome':'created'}}");
    expect_json(last_firing(client), "{'due':%lld}", until);
    expect_refusal(client, "invalid_params", "until", "timer.set",
                   "{'name':'a','calendar':'2100-01-01','until':'2099-01-01'}");
}

TEST(dates_that_pass_in_a_pause_or_a_stall_are_accounted_for)
{
    enum {
        PAUSED,
        GROUPED,
        COALESCE,
        ALL,
        SKIP,
        TIMERS
    };
    static const char *const timers[TIMERS][2] = {
        {"paused", "'paused':true"},           {"group/a", "'paused':false"},
        {"coalesce", "'missed':'coalesce'"},   {"all", "'missed':'all'"},
        {"skip", "'missed':'skip','grace':1"},
    };
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    struct client *listeners[TIMERS];
    call(client, "group.pause", "{'group':'group','lifetime':'memory'}");
    for (size_t i = 0; i < TIMERS; i++) {
        listeners[i] = listen_to(daemon, timers[i][0]);
        call(client, "timer.set", "{'name':'%s'," EACH_SECOND ",'lifetime':'memory',%s}",
             timers[i][0], timers[i][1]);
    }
    expect_json(call(client, "timer.get", "{'name':'group/a'}"), "{'state':'paused','due':null}");

    process_signal(daemon->process, SIGSTOP);
    struct timespec stopped;
    clock_gettime(CLOCK_REALTIME, &stopped);
    const long long woken = stopped.tv_sec + 2;
    wait_until(woken);
    process_signal(daemon->process, SIGCONT);
    call(client, "timer.resume", "{'name':'paused'}");
    call(client, "group.resume", "{'group':'group'}");

    json_t *firings[TIMERS];
    for (size_t i = 0; i < TIMERS; i++) {
        long long seq = 0;
        do {
            firings[i] = next_firing(listeners[i]);
            seq += integer_at(firings[i], "count") +
                   json_integer_value(json_object_get(firings[i], "skipped"));
            expect_json(firings[i], i == ALL ? "{'seq':%lld,'count':1}" : "{'seq':%lld}", seq);
        } while (integer_at(firings[i], "due") < woken);
        ck_assert_int_le(origin_of(firings[i]), stopped.tv_sec);
    }
    for (size_t i = PAUSED; i <= GROUPED; i++) {
        ck_assert_int_gt(integer_at(firings[i], "due"), woken);
        ck_assert_int_ge(integer_at(firings[i], "skipped"), 2);
    }
    ck_assert_int_ge(integer_at(firings[COALESCE], "count"), 2);
    expect_json(firings[SKIP], "{'count':1,'skipped':'<any>'}");
}

TEST(a_calendar_feeds_a_queue_across_a_restart)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = listen_to(daemon, "a");
    call(client, "timer.set", "{'name':'a'," EACH_SECOND ",'times':2,'missed':'all','queue':'q'}");
    const long long first = integer_at(next_firing(client), "due");
    daemon_stop(daemon);
    wait_until(first + 1);
    daemon_launch(daemon);

    client = client_connect(daemon);
    call(client, "job.take", "{'queue':'q'}");
    for (int seq = 1; seq <= 2; seq++) {
        json_t *job =
            expect_event(client, "job.assigned", "{'seq':%d,'due':%lld}", seq, first + seq - 1);
        expect_json(call(client, "job.ack", "{'job':'%s'}", string_at(job, "job")), "{'count':1}");
    }
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'a'}");
}

TEST(a_crash_keeps_the_expression_the_zone_and_the_jitter)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    static const char params[] =
        "'name':'a','calendar':'2100-*-* 09:00','tz':'Asia/Tokyo','jitter':'22h'";
    call(client, "timer.set", "{%s}", params);
    call(client, "timer.set", "{'name':'b','calendar':'2100-01-01 09:00 Asia/Tokyo'}");
    const double due = number_at(call(client, "timer.get", "{'name':'a'}"), "due");
    ck_assert(due > YEAR_2100 && due <= YEAR_2100 + 22LL * 3600);

    daemon_kill(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    expect_json(call(client, "timer.get", "{'name':'a'}"),
                "{'calendar':'2100-*-* 09:00','tz':'Asia/Tokyo','clock':'realtime','due':%.17g}",
                due);
    expect_json(call(client, "timer.get", "{'name':'b'}"), "{'due':%lld}", YEAR_2100);
    expect_json(call(client, "timer.set", "{%s,'if_exists':'ensure'}", params),
                "{'outcome':'kept'}");
}

TEST(ensure_compares_schedules_once_parsed)
{
    static const char *const steps[][2] = {
        {"'cron':'@weekly'", "created"},
        {"'cron':'0 0 * * SUN'", "kept"},
        {"'cron':'0 0 * * 7','tz':'local'", "kept"},
        {"'cron':'0 0 * * 1'", "replaced"},
        {"'cron':'0 0 * * 1','tz':'Asia/Tokyo'", "replaced"},
    };
    struct client *client = client_connect(daemon_start(NULL));
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        expect_json(call(client, "timer.set", "{'name':'a','if_exists':'ensure',%s}", steps[i][0]),
                    "{'outcome':'%s'}", steps[i][1]);
}

TEST(a_trigger_leaves_the_schedule_and_a_shift_moves_one_date)
{
    struct client *client = listen_to(daemon_start(NULL), "a");
    call(client, "timer.set", "{'name':'a','calendar':'2100-*-* UTC'}");
    call(client, "timer.trigger", "{'name':'a'}");
    expect_event(client, "timer.fired", "{'last':false}");
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'due':%lld}", YEAR_2100);
    expect_json(call(client, "timer.shift", "{'name':'a','by':'1h'}"), "{'due':%lld}",
                YEAR_2100 + 3600);
    expect_refusal(client, "invalid_params", NULL, "timer.restart", "{'name':'a'}");

    call(client, "timer.shift", "{'name':'a','by':'-36525d'}");
    expect_event(client, "timer.fired", "{'count':1}");
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'due':%lld}", YEAR_2100 + 86400);
}
