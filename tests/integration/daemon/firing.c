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
