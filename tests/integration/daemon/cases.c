/* Faults that users have reported of other timer systems. Each test is named after one. */
#include <signal.h>

#include "tests/integration/daemon/scene.h"

TEST(unreal_calls_every_missed_period)
{
    struct client *client = scene();
    set(client, "t", "'every':0.1,'missed':'all'");
    for (int frame = 0; frame < 10; frame++)
        ck_assert_int_eq(tick(client, 0.5), 5);
    for (int n = 1; n <= 50; n++)
        expect_fired(client, "{'seq':%d,'due':%d.%d,'frame':%d}", n, n / 10, n % 10, (n - 1) / 5);
    expect_no_event(client);
}

TEST(cocos_has_a_delay_an_interval_and_a_repeat)
{
    struct client *client = scene();
    set(client, "t", "'after':3,'every':1,'times':5");
    for (int second = 0; second < 10; second++)
        tick(client, 1);
    for (int due = 3; due <= 7; due++)
        expect_fired(client, "{'due':%d,'last':%s}", due, due == 7 ? "true" : "false");
    expect_no_event(client);
}

TEST(cocos_scheduling_again_changes_only_the_interval)
{
    struct client *client = scene();
    const long long id = integer_at(set(client, "t", "'every':10"), "id");
    tick(client, 4);
    expect_json(set(client, "t", "'every':6,'if_exists':'update'"), "{'id':%lld}", id);
    tick(client, 2);
    tick(client, 6);
    expect_fired(client, "{'id':%lld,'due':6,'late':0}", id);
    expect_fired(client, "{'id':%lld,'due':12,'late':0}", id);
}

TEST(cocos_11147_a_one_shot_is_set_again_from_its_own_firing)
{
    struct client *client = scene();
    for (int i = 0; i < 10; i++) {
        const json_t *made = call(client, "timer.set", "{'name':'t','after':'100us'}");
        expect_fired(client, "{'id':%lld,'last':true}", integer_at(made, "id"));
    }
    expect_stats(client, "{'fired':10,'timers':0}");
}

static void stall(const struct client *client, nanos duration)
{
    process_signal(client->daemon->process, SIGSTOP);
    const nanos start = monotonic_now();
    WAIT_UNTIL(monotonic_now() - start > duration);
}

TEST(cocos_17611_a_cancel_during_catch_up_is_final)
{
    struct client *client = scene();
    call(client, "timer.set", "{'name':'t','every':'10ms','missed':'all','at':%.0f}",
         unix_now() - 50);
    stall(client, 30 * MILLISECOND);
    process_signal(client->daemon->process, SIGCONT);
    expect_fired(client, "{'name':'t'}");
    expect_count(1, client, "timer.cancel", "{'name':'t'}");
    const size_t before_the_reply = json_array_size(client->events);
    let_pass(client, "25ms");
    pending_events(client);
    ck_assert_uint_eq(json_array_size(client->events), before_the_reply);
}

TEST(cocos_17149_set_cancel_and_set_in_one_batch)
{
    struct client *client = scene();
    const char *start = "{'jsonrpc':'2.0','id':1,'method':'timer.set',"
                        "'params':{'name':'t','clock':'m','after':0,'payload':";
    send_line(client,
              "[%s'old'}},{'jsonrpc':'2.0','id':2,'method':'timer.cancel','params':{'name':'t'}},"
              "%s'new'}}]",
              start, start);
    const long long id = integer_at(next_reply(client), "2.result.id");
    ck_assert_int_eq(tick(client, 1), 1);
    expect_fired(client, "{'id':%lld,'payload':'new'}", id);
}

TEST(axmol_1630_a_group_pause_keeps_the_time_waited)
{
    struct client *client = scene();
    set(client, "node/t", "'after':'100ms'");
    tick(client, 0.04);
    call(client, "group.pause", "{'group':'node'}");
    tick(client, 0.46);
    call(client, "group.resume", "{'group':'node'}");
    ck_assert_int_eq(tick(client, 0.059), 0);
    tick(client, 0.001);
    expect_fired(client, "{'due':0.56}");
}

TEST(cocos_resuming_a_target_leaves_a_timers_own_pause)
{
    struct client *client = scene();
    set(client, "node/t", "'after':1");
    call(client, "timer.pause", "{'name':'node/t'}");
    call(client, "group.pause", "{'group':'node'}");
    call(client, "group.resume", "{'group':'node'}");
    ck_assert_int_eq(tick(client, 9), 0);
    expect_timer(client, "node/t", "{'state':'paused'}");
}

TEST(godot_7530_uneven_ticks_cause_no_drift)
{
    struct client *client = scene();
    uint64_t random = test_seed(7530);
    set(client, "t", "'every':0.125,'missed':'all'");
    for (long long fired = 0; fired < 480;)
        fired += tick(client, (double)test_random(&random, 700000000) / 1e9);
    for (int n = 1; n < 480; n++)
        expect_fired(client, "{'seq':%d,'due':%.3f}", n, n * 0.125);
    expect_fired(client, "{'seq':480,'due':60}");
}

TEST(godot_95339_a_timer_set_after_a_stall_is_not_early)
{
    struct client *client = scene();
    stall(client, 60 * MILLISECOND);
    const nanos asked = monotonic_now();
    send_request(client, "timer.set", "{'name':'t','after':'50ms'}");
    process_signal(client->daemon->process, SIGCONT);
    next_reply(client);
    expect_fired(client, "{'name':'t'}");
    ck_assert_int_ge(monotonic_now() - asked, 50 * MILLISECOND);
}

TEST(garrys_mod_6668_answering_each_firing_with_another_starves_nobody)
{
    struct client *client = scene();
    struct client *looper = another(client);
    call(looper, "subscribe", "{'match':['loop','other']}");
    call(client, "timer.set", "{'name':'other','after':'20ms'}");
    /* The loop stops only once the other timer has fired in the midst of it. */
    const nanos start = monotonic_now();
    do {
        ck_assert_int_lt(monotonic_now() - start, PATIENCE);
        call(looper, "timer.set", "{'name':'loop','after':0,'lifetime':'memory'}");
        call(client, "daemon.info", "{}");
    } while (strcmp(string_at(next_event(looper), "params.name"), "loop") == 0);
}

TEST(redis_9825_huge_and_negative_times_are_refused)
{
    const char *const values[] = {"18446744073709561", "1e308", "-1", "9223372036854775807"};
    const char *const params[] = {"after", "every", "at",     "until",  "jitter",
                                  "grace", "lease", "retain", "backoff"};
    struct client *client = bare_scene();
    for (size_t p = 0; p < COUNT_OF(params); p++) {
        for (size_t v = 0; v < COUNT_OF(values); v++) {
            expect_invalid(client, params[p], "timer.set",
                           "{'name':'t','%s':1,'clock':'realtime','missed':'skip','queue':'q',"
                           "'%s':%s}",
                           p == 1 ? "after" : "every", params[p], values[v]);
        }
    }
}
