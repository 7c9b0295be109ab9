/* Catching up, and jitter. */
#include <stdlib.h>

#include "tests/unit/core/driver/script.h"

static struct firing firings[10001];
static size_t firing_count;

static void record(const struct event *event)
{
    if (event->kind == EVENT_FIRED && firing_count < COUNT_OF(firings))
        firings[firing_count++] = event->firing;
}

static void start_recording(void)
{
    driver_start(record);
    firing_count = 0;
}

TEST(coalesce_counts_an_hour_asleep)
{
    DO("set a every=5");
    EXPECT("suspend 1h", "a #720 due 3600 count 720");
    EXPECT("pass 5", "a #721 due 3605");
}

TEST(coalesce_stops_at_times_and_until)
{
    DO("set a every=1 times=3");
    EXPECT("stall 10", "a #3 due 3 count 3 last");
    DO("set b at=+1 every=2 until=+8 busy");
    EXPECT("run", "b #4 due 7 count 4 last");
}

TEST(all_fires_in_time_order_among_the_others)
{
    DO("set a every=2 missed=all");
    DO("set b every=3 missed=all priority=-1");
    DO("set c every=2.5");
    EXPECT("stall 6", "a #1 due 2; c #2 due 5 count 2; b #1 due 3; a #2 due 4; b #2 due 6; "
                      "a #3 due 6");
}

TEST_EACH(all_folds_the_oldest_of_a_long_backlog, 3)
{
    const uint64_t backlog = (uint64_t[]){10000, 10001, 3000000}[_i];
    start_recording();
    DO("set a every=1 missed=all");
    DO(test_format("stall %d", (int)backlog));
    ck_assert_uint_eq(firing_count, 10000);
    ck_assert_uint_eq(firings[0].count, backlog - 9999);
    ck_assert_uint_eq(firings[1].count, 1);
    ck_assert_uint_eq(firings[9999].seq, backlog);
}

TEST(nothing_of_a_backlog_follows_a_cancel)
{
    DO("set a every=0.01 missed=all");
    DO("stall 10 busy");
    ck_assert(step_once(driver.space));
    ck_assert_uint_eq(driver.space->events[0].firing.seq, 1);
    step_clear_events(driver.space);
    EXPECT("cancel a", "a cancelled");
    EXPECT("pass 1", "");
}

TEST(a_backlog_on_one_clock_does_not_hold_up_another)
{
    DO("set flood every=0.01 missed=all");
    DO("set other after=10 clock=monotonic");
    DO("stall 10 busy");
    for (int step = 0; step < 2; step++) {
        ck_assert(step_once(driver.space));
        step_clear_events(driver.space);
    }
    EXPECT("get other busy", "not_found name");
}

TEST(all_gives_fifty_firings_in_ten_ticks)
{
    start_recording();
    DO("clock.create game manual");
    DO("set a every=0.1 missed=all clock=game");
    for (size_t tick = 1; tick <= 10; tick++) {
        DO("tick game 0.5");
        ck_assert_uint_eq(firing_count, 5 * tick);
    }
    for (int i = 0; i < 50; i++) {
        ck_assert_int_eq(firings[i].due, (i + 1) * SECOND / 10);
        ck_assert_int_eq(firings[i].late, (4 - i % 5) * SECOND / 10);
        ck_assert_int_eq(firings[i].frame, i / 5);
    }
}

TEST(uneven_ticks_do_not_drift)
{
    uint64_t random = test_seed(1);
    start_recording();
    DO("clock.create game manual");
    DO("set a every=0.125 missed=all clock=game");
    while (firing_count < 480)
        DO(test_format("tick game 0.%09d", (int)test_random(&random, SECOND)));
    ck_assert_uint_eq(firings[479].seq, 480);
    ck_assert_int_eq(firings[479].due, 60 * SECOND);
}

TEST(skip_drops_only_what_is_more_than_grace_late)
{
    DO("set a every=1 missed=skip grace=2");
    EXPECT("stall 10", "a #10 due 10 count 3 skipped 7");
    EXPECT("stall 3.000000001", "a #13 due 13 count 2 skipped 1");
}

TEST(skipped_waits_for_the_next_firing)
{
    DO("set a every=10 missed=skip");
    EXPECT("stall 25", "");
    EXPECT("get a seq remaining", "2 5");
    EXPECT("pass 15", "a #3 due 30 skipped 2; a #4 due 40");
}

TEST(a_timer_whose_last_occurrence_is_dropped_expires)
{
    DO("set a after=1 missed=skip");
    DO("set b every=2 times=2 missed=skip retain=1h");
    EXPECT("stall 10", "a expired; b expired");
    EXPECT("get b state seq", "done 2");
    EXPECT("set c at=-1d missed=skip", "c created; c expired");
}

TEST_EACH(jitter_never_adds_up_or_passes_the_next_occurrence, 3)
{
    const nanos room = (nanos[]){3, 10, 10}[_i] * SECOND;
    start_recording();
    const char *const sets[] = {"set a every=10 jitter=3", "set a every=10 jitter=1h",
                                "set a cron=*/10_*_*_*_*_* jitter=1h"};
    DO(sets[_i]);
    DO("pass 5009.999999999");
    ck_assert_uint_eq(firing_count, 500);
    size_t in_later_half = 0;
    for (int i = 0; i < 500; i++) {
        const nanos lag = firings[i].due - DRIVER_EPOCH - (i + 1) * (10 * SECOND);
        ck_assert(lag >= 0 && lag < room && firings[i].late == 0 && firings[i].count == 1);
        in_later_half += lag >= room / 2;
    }
    ck_assert(in_later_half > 200 && in_later_half < 300);
}

TEST(grace_counts_from_the_jittered_time)
{
    start_recording();
    DO("set a every=1h jitter=1h missed=skip times=20");
    DO("pass 1d");
    ck_assert_uint_eq(firing_count, 20);
}

TEST(jitter_stays_within_until)
{
    start_recording();
    DO("set a at=+10 until=+11 jitter=1d");
    DO("pass 11");
    ck_assert_uint_eq(firing_count, 1);
}

TEST(repeated_updates_do_not_put_off_a_jittered_firing)
{
    start_recording();
    DO("set a every=1000 jitter=1000");
    for (int second = 0; second < 2000; second++) {
        DO("pass 1");
        DO("set a every=1000 if=update");
    }
    ck_assert_uint_eq(firing_count, 1);
}
