/* When timers fire, in what order, and what happens to occurrences that are reached late. */
#include <signal.h>

#include "tests/integration/daemon/scene.h"

TEST_EACH(a_timer_on_a_kernel_clock_fires_and_never_early, 3)
{
    const char *const clocks[] = {"boottime", "monotonic", "realtime"};
    struct client *client = scene();
    /* A fleet may correct its wall clock forward during the wait. */
    const bool may_step = is_fleet(client) && strcmp(clocks[_i], "realtime") == 0;
    const double wall_start = wall_reached(client);
    const nanos start = monotonic_now();
    call(client, "timer.set", "{'name':'far','after':'1h','clock':'%s'}", clocks[_i]);
    call(client, "timer.set", "{'name':'t','after':'10ms','clock':'%s','payload':7}", clocks[_i]);
    const json_t *fired = expect_fired(client, "{'name':'t','seq':1,'count':1,'last':true,"
                                               "'payload':7,'serial':'<any>','clock':'<absent>',"
                                               "'frame':'<absent>','skipped':'<absent>'}");
    if (!may_step)
        ck_assert_int_ge(monotonic_now() - start, 10 * MILLISECOND);
    ck_assert_double_ge(number_at(fired, "late"), 0);
    ck_assert_double_ge(number_at(fired, "time"), wall_start + 0.0099);
    ck_assert_double_le(number_at(fired, "time"), unix_now() + 1e-6);
    ck_assert_double_eq_tol(number_at(fired, "due") + number_at(fired, "late"),
                            number_at(fired, "time"), 1);
    expect_absent(client, "t");
}

TEST(a_deadline_is_exact_to_the_nanosecond)
{
    struct client *client = scene();
    set(client, "t", "'after':1");
    ck_assert_int_eq(tick(client, 0.999999999), 0);
    ck_assert_int_eq(tick(client, 0.000000001), 1);
    expect_fired(client, "{'due':1,'late':0,'clock':'m','frame':1}");
}

TEST(a_period_does_not_drift_when_firings_are_late)
{
    struct client *client = scene();
    set(client, "t", "'every':10");
    for (int n = 1; n <= 4; n++) {
        tick(client, 12);
        expect_fired(client, "{'seq':%d,'due':%d,'late':%d,'last':false}", n, 10 * n, 2 * n);
    }
    expect_timer(client, "t", "{'seq':4,'due':50,'remaining':2,'elapsed':8}");
}

TEST(firings_go_by_due_time_then_priority_then_id)
{
    struct client *client = scene();
    set(client, "f", "'after':3,'priority':-128");
    set(client, "e", "'after':2,'priority':127");
    set(client, "c", "'after':2");
    set(client, "d", "'after':2");
    set(client, "b", "'after':2,'priority':-1");
    set(client, "a", "'every':1,'priority':127");
    tick(client, 5);
    for (int name = 'a'; name <= 'f'; name++)
        expect_fired(client, "{'name':'%c'}", name);
}

TEST(coalesce_fires_once_and_counts_no_further_than_times)
{
    struct client *client = scene();
    set(client, "t", "'every':1,'times':10");
    tick(client, 7.5);
    expect_fired(client, "{'seq':7,'count':7,'due':7,'late':0.5,'last':false}");
    tick(client, 100);
    expect_fired(client, "{'seq':10,'count':3,'due':10,'late':97.5,'last':true}");
    expect_absent(client, "t");
}

TEST(all_fires_each_in_time_order_among_other_timers)
{
    struct client *client = scene();
    set(client, "two", "'every':2,'missed':'all'");
    set(client, "three", "'every':3,'missed':'all'");
    set(client, "once", "'after':5");
    ck_assert_int_eq(tick(client, 6), 6);
    expect_fired(client, "{'name':'two','due':2,'late':4,'seq':1,'count':1}");
    expect_fired(client, "{'name':'three','due':3}");
    expect_fired(client, "{'name':'two','due':4}");
    expect_fired(client, "{'name':'once','due':5}");
    expect_fired(client, "{'name':'two','due':6,'seq':3}");
    expect_fired(client, "{'name':'three','due':6,'seq':2}");
}

TEST_EACH(all_folds_the_oldest_of_a_backlog_over_ten_thousand, 3)
{
    const int backlog = (int[]){10000, 10001, 1000000}[_i];
    struct client *client = bare_scene();
    struct client *subscriber = another(client);
    call(subscriber, "subscribe", "{}");
    call(client, "clock.create", "{'name':'m','manual':true}");
    set(client, "t", "'every':1,'missed':'all'");
    ck_assert_int_eq(tick(client, backlog), 10000);
    expect_fired(subscriber, "{'count':%d,'seq':%d}", backlog - 9999, backlog - 9999);
    expect_fired(subscriber, "{'count':1,'seq':%d}", backlog - 9998);
}

TEST(skip_drops_what_is_later_than_grace_and_coalesces_the_rest)
{
    struct client *client = scene();
    set(client, "t", "'every':1,'missed':'skip','grace':2");
    tick(client, 10);
    expect_fired(client, "{'seq':10,'count':3,'skipped':7,'due':10}");
    tick(client, 1);
    expect_fired(client, "{'seq':11,'count':1,'skipped':'<absent>'}");
}

TEST(grace_is_one_second_and_the_next_firing_counts_the_dropped)
{
    struct client *client = scene();
    set(client, "t", "'every':10,'missed':'skip'");
    tick(client, 11);
    expect_fired(client, "{'seq':1,'late':1}");
    ck_assert_int_eq(tick(client, 10.000000001), 0);
    expect_timer(client, "t", "{'skipped':1,'due':30}");
    tick(client, 9);
    expect_fired(client, "{'seq':3,'count':1,'skipped':1}");
}

TEST(a_timer_whose_last_occurrence_is_dropped_expires)
{
    struct client *client = scene();
    set(client, "t", "'every':1,'times':3,'missed':'skip'");
    set(client, "kept", "'after':2,'missed':'skip','retain':'1h'");
    struct client *watcher = watcher_of(client);
    ck_assert_int_eq(tick(client, 60), 0);
    expect_change(watcher, "t", "expired");
    expect_change(watcher, "kept", "expired");
    expect_absent(client, "t");
    expect_timer(client, "kept", "{'state':'done'}");
}

TEST(an_instant_in_the_past_is_overdue_and_until_is_inclusive)
{
    struct client *client = scene();
    const char *past = "'at':1000000000,'every':10,'until':1000000020";
    call(client, "timer.set", "{'name':'t',%s}", past);
    expect_fired(client, "{'count':3,'due':1000000020,'last':true}");
    call(client, "timer.set", "{'name':'t',%s,'missed':'all'}", past);
    for (int n = 0; n < 3; n++)
        expect_fired(client, "{'due':%d,'last':%s}", 1000000000 + 10 * n,
                     n == 2 ? "true" : "false");
    call(client, "timer.set", "{'name':'epoch','at':0}");
    expect_fired(client, "{'name':'epoch','due':0}");
    struct client *watcher = watcher_of(client);
    call(client, "timer.set", "{'name':'t',%s,'missed':'skip'}", past);
    expect_change(watcher, "t", "created");
    expect_change(watcher, "t", "expired");
}

TEST(a_stalled_daemon_accounts_for_every_occurrence)
{
    struct client *client = scene();
    call(client, "timer.set", "{'name':'t','every':'1ms','times':20,'paused':true}");
    call(client, "timer.resume", "{'name':'t'}");
    process_signal(client->daemon->process, SIGSTOP);
    const nanos stalled = monotonic_now();
    WAIT_UNTIL(monotonic_now() - stalled > 25 * MILLISECOND);
    process_signal(client->daemon->process, SIGCONT);
    long long seq = 0;
    while (seq < 20) {
        const json_t *fired = expect_fired(client, "{}");
        seq += integer_at(fired, "count");
        ck_assert_int_eq(integer_at(fired, "seq"), seq);
    }
    expect_absent(client, "t");
}

TEST_EACH(jitter_puts_each_firing_off_without_adding_up_or_passing_the_next, 2)
{
    const double jitter = _i ? 50 : 4;
    struct client *client = scene();
    set(client, "t", "'every':10,'jitter':%g,'missed':'all'", jitter);
    double least = 10;
    double most = 0;
    for (int n = 1; n <= 50; n++) {
        const json_t *timer = get(client, "t");
        const double delay = number_at(timer, "due") - 10 * n;
        ck_assert(delay >= 0 && delay <= jitter && delay <= 10);
        least = delay < least ? delay : least;
        most = delay > most ? delay : most;
        ck_assert_int_eq(tick(client, number_at(timer, "remaining")), 1);
        expect_fired(client, "{'seq':%d,'late':0,'due':%.9f}", n, number_at(timer, "due"));
    }
    ck_assert_double_gt(most - least, 1);
}

TEST(grace_counts_from_the_jittered_time)
{
    struct client *client = scene();
    const json_t *made = set(client, "t", "'after':1,'jitter':'1d','missed':'skip'");
    ck_assert_int_eq(tick(client, number_at(made, "remaining") + 0.5), 1);
    expect_fired(client, "{'late':0.5}");
}
