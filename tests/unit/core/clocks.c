/* Own clocks, scaled and manual. */
#include "daemon/core/requests/sweep.h"
#include "daemon/core/requests/tick.h"
#include "tests/unit/core/driver/script.h"

static void begin_tick(struct tick *tick, nanos delta)
{
    struct fault fault;
    struct clock *clock = clock_find(driver.space, TEXT("game"), "name", &fault);
    ck_assert(tick_begin(tick, clock, (struct fine_nanos){delta, 0}, NO_FRAME, &fault));
}

static void step_until_fired(struct tick *tick, uint64_t fired)
{
    while (tick->fired < fired && tick_step(tick))
        step_clear_events(driver.space);
}

TEST(a_scaled_clock_runs_at_its_pace)
{
    DO("clock.create game scale=2");
    DO("set a after=10 clock=game");
    DO("pass 2");
    EXPECT("clock.pause game", "");
    EXPECT("pass 1h", "");
    EXPECT("get a state remaining", "running 6");
    DO("clock.scale game 0.5");
    DO("clock.resume game");
    EXPECT("pass 11.999999999", "");
    EXPECT("suspend 0.000000001", "a #1 due 10 last");
}

TEST(a_scaled_clock_rounds_its_readings_down_and_its_wake_ups_up)
{
    DO("clock.create game scale=3");
    DO("set a after=1 clock=game");
    ck_assert_int_eq(driver_time_to_wake(), 333333334);
    DO("clock.create slow scale=0.001");
    for (int i = 0; i < 999; i++) {
        DO("pass 0.000000001");
        DO("clock.pause slow");
        DO("clock.resume slow");
    }
    EXPECT("clock.get slow", "0");
    DO("pass 0.000000001");
    EXPECT("clock.get slow", "0.000000001");
}

TEST(clocks_refuse_what_makes_no_sense)
{
    DO("clock.create game");
    EXPECT("clock.create game", "exists name");
    EXPECT("clock.create realtime", "exists name");
    EXPECT("tick game 1", "invalid_params name");
    EXPECT("tick boottime 1", "invalid_params name");
    EXPECT("clock.pause monotonic", "invalid_params name");
    EXPECT("clock.scale realtime 2", "invalid_params name");
    EXPECT("clock.delete boottime", "invalid_params name");
}

TEST(deleting_a_clock_cancels_its_timers_in_every_state)
{
    DO("clock.create game manual");
    DO("set done after=0 retain=1h clock=game");
    DO("set waiting after=0 queue=q clock=game");
    DO("tick game 1");
    DO("set running after=1 clock=game");
    DO("set each every=0 clock=game");
    DO("set stopped after=1 clock=game paused");
    DO("set other after=1");
    ck_assert_ptr_nonnull(strstr(script_run("clock.delete game"), "count 5"));
    DO("clock.create game");
    EXPECT("cancel *", "other cancelled; count 1");
}

TEST(thirty_thirtieths_make_one_second)
{
    DO("clock.create game manual");
    DO("set a after=1 clock=game");
    for (int i = 0; i < 29; i++)
        EXPECT("tick game 0.03333333333333333", "");
    EXPECT("tick game 0.03333333333333333", "a #1 due 1 last");
    EXPECT("clock.get game", "1 frame 29");
}

TEST(a_repeated_frame_does_nothing)
{
    DO("clock.create game manual scale=2");
    EXPECT("clock.get game", "0");
    EXPECT("tick game 1 frame=7", "7 frames skipped");
    EXPECT("tick game 1 frame=7", "duplicate");
    EXPECT("tick game 1 frame=0", "duplicate");
    DO("tick game 1");
    EXPECT("clock.get game", "4 frame 8");
}

TEST(a_tick_of_a_paused_clock_only_uses_its_frame)
{
    DO("clock.create game manual paused");
    DO("set a after=0 clock=game");
    EXPECT("tick game 1", "");
    EXPECT("clock.get game", "0 frame 0");
    EXPECT("clock.resume game", "");
    EXPECT("tick game 0", "a #1 due 0 last");
}

TEST(every_zero_is_once_in_each_tick)
{
    DO("clock.create game manual");
    DO("set a every=0 times=4 missed=all clock=game");
    DO("set b after=2 every=0 times=2 clock=game");
    EXPECT("pass 1h", "");
    EXPECT("tick game 1", "a #1 due 1");
    EXPECT("tick game 0", "a #2 due 1");
    EXPECT("tick game 5", "b #1 due 2; a #3 due 6");
    EXPECT("tick game 1", "a #4 due 7 last; b #2 due 7 last");
}

TEST(a_timer_set_during_a_tick_waits_for_the_next)
{
    struct tick tick;
    DO("clock.create game manual");
    DO("set a after=0 clock=game");
    begin_tick(&tick, SECOND);
    step_until_fired(&tick, 1);
    DO("set a after=0 clock=game");
    DO("set b every=0 clock=game");
    step_until_fired(&tick, 2);
    ck_assert_uint_eq(tick.fired, 1);
    EXPECT("tick game 1", "a #1 due 1 last; b #1 due 2");
}

TEST(ticks_run_one_at_a_time)
{
    struct tick first;
    struct tick second;
    DO("clock.create game manual");
    DO("set a every=1 missed=all clock=game");
    begin_tick(&first, 3 * SECOND);
    begin_tick(&second, 2 * SECOND);
    step_until_fired(&first, 1);
    ck_assert(tick_step(&second) && tick_is_blocked(&second));
    EXPECT("clock.get game", "3 frame 0");
    step_until_fired(&first, 99);
    step_until_fired(&second, 99);
    ck_assert(first.fired == 3 && first.now == 3 * SECOND && first.frame == 0);
    ck_assert(second.fired == 2 && second.now == 5 * SECOND && second.frame == 1);
}

TEST(what_a_pause_cuts_off_fires_in_the_next_tick)
{
    struct tick tick;
    DO("clock.create game manual");
    DO("set a after=0.5 clock=game");
    DO("set each every=0 clock=game");
    DO("set b after=1 clock=game");
    begin_tick(&tick, SECOND);
    step_until_fired(&tick, 1);
    DO("clock.pause game");
    ck_assert(!tick_step(&tick));
    DO("clock.resume game");
    EXPECT("tick game 1", "b #1 due 1 last; each #1 due 2");
}

TEST(a_shift_of_an_every_tick_timer_counts_from_now)
{
    DO("clock.create game manual");
    DO("set a every=0 clock=game queue=q");
    DO("take q");
    DO("tick game 1");
    DO("tick game 10");
    DO("ack a");
    DO("shift a 5");
    EXPECT("tick game 4", "");
    EXPECT("tick game 2", "a #2 due 17; a attempt 1");
}

TEST(a_clock_can_be_deleted_under_its_ticks)
{
    struct tick first;
    struct tick second;
    DO("clock.create game manual");
    DO("set a every=1 missed=all clock=game");
    begin_tick(&first, 3 * SECOND);
    begin_tick(&second, SECOND);
    step_until_fired(&first, 1);
    EXPECT("clock.delete game", "a cancelled; count 1");
    DO("save");
    ck_assert(!tick_step(&first) && !tick_step(&second));
}

TEST_EACH(a_clock_stops_at_150_years, 2)
{
    const char *age = _i ? "tick game 36525d" : "stall 36525d";
    DO(_i ? "clock.create game scale=1000 manual" : "clock.create game scale=1000");
    DO("set a every=100us clock=game");
    EXPECT(age, "a #47336400000000 due 4733640000 count 47336400000000");
    DO("set b after=36525d clock=game");
    for (int i = 0; i < 3; i++)
        DO("shift b 36525d");
    DO("pause b");
    DO("resume b");
    EXPECT(age, "");
    EXPECT("clock.get game", _i ? "4733640000 frame 1" : "4733640000");
    ck_assert(driver_time_to_wake() == NEVER);
}

TEST(a_deadline_beyond_all_time_never_wakes)
{
    DO("clock.create slow scale=0.001");
    DO("set a after=36525d clock=slow");
    DO("set b every=36525d jitter=36525d");
    DO("set c at=2200-12-31 every=36525d");
    for (int i = 0; i < 4; i++) {
        DO("shift b 36525d");
        DO("shift c 36525d");
    }
    DO("set b every=36525d payload=1 if=update");
    DO("shift b 36525d");
    DO("shift b 36525d");
    DO("reboot 1");
    ck_assert(driver_time_to_wake() == NEVER);
    EXPECT("stall 36525d", "");
    EXPECT("get a remaining", "3152604239.999");
}

TEST(deleting_a_clock_looks_only_at_its_own_timers)
{
    for (int i = 0; i < 50; i++)
        DO(test_format("set other%d after=1h", i));
    DO("clock.create game");
    DO("set paused after=1 clock=game paused");
    DO("set waiting after=0 clock=game queue=q");
    DO("set done after=0 clock=game retain=1h");
    struct sweep sweep;
    struct fault fault;
    int steps = 0;
    ck_assert(
        sweep_begin_clock_delete(&sweep, table_find(&driver.space->clocks, TEXT("game")), &fault));
    for (; sweep_step(&sweep); steps++)
        driver_take_events();
    ck_assert(steps == 3 && sweep.count == 3);
}
