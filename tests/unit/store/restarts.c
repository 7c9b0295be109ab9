/* Time and numbers across restarts and reboots, through the real file. */
#include "tests/unit/store/rig.h"

static void restart(nanos downtime)
{
    rig_close();
    machine_pass(downtime);
    rig_open();
}

static void reboot(nanos downtime)
{
    rig_close();
    machine_reboot(downtime);
    rig_open();
}

TEST(seven_days_are_seven_days_through_reboots)
{
    rig_start();
    DO("clock.create game scale=2");
    DO("set a after=7d");
    DO("set m after=7d clock=monotonic");
    DO("set r at=+8d");
    DO("pass 3d");
    reboot(12 * HOUR);
    restart(12 * HOUR);
    reboot(DAY);
    EXPECT("clock.get game", "864000");
    EXPECT("pass 2d", "a #1 due 604800 last");
    EXPECT("get m remaining", "129600");
    EXPECT("get r remaining", "86400");
}

TEST(a_power_cut_costs_monotonic_only_the_time_since_the_anchor)
{
    rig_start();
    DO("set a after=1d");
    DO("set m after=1d clock=monotonic");
    DO("pass 1h");
    rig_save();
    DO("pass 50");
    rig_crash();
    machine_reboot(5 * HOUR);
    rig_open();
    EXPECT("get a remaining", "64750");
    EXPECT("get m remaining", "82800");
}

TEST(a_step_of_the_wall_clock_is_not_taken_for_downtime)
{
    rig_start();
    DO("set a after=1h");
    rig_save();
    DO("wall +365d");
    store_pump(rig.store, 0);
    rig_await(2);
    rig_crash();
    machine_reboot(MINUTE);
    rig_open();
    EXPECT("get a remaining", "3540");
}

TEST(jitter_keeps_its_deadlines)
{
    const char *days[2];
    for (int restarts = 0; restarts < 2; restarts++) {
        rig_start();
        DO("set a cron=@daily jitter=22h");
        if (restarts)
            reboot(0);
        days[restarts] = test_format("%s", script_run("pass 5d"));
    }
    EXPECT_WITHIN(days[0], "a #4");
    ck_assert_str_eq(days[1], days[0]);
}

TEST(what_came_due_meanwhile_has_its_true_due)
{
    rig_start();
    DO("set a after=10");
    reboot(HOUR);
    EXPECT("run", "a #1 due 10 last");
    restart(SECOND);
    EXPECT("run", "");
}

TEST(timer_restart_takes_the_whole_time)
{
    rig_start();
    DO("set a after=30m");
    DO("pass 15m");
    restart(SECOND);
    DO("restart a");
    EXPECT("get a remaining", "1800");
}

TEST(a_boot_in_1970_uses_up_no_occurrences)
{
    rig_start();
    DO("set a cron=@hourly times=2");
    DO("set b after=1d");
    reboot(-DRIVER_EPOCH);
    EXPECT("pass 1m", "");
    restart(0);
    EXPECT("wall +30m", "");
    EXPECT("pass 2h", "a #1 due 3600; a #2 due 7200 last");
    EXPECT("get b remaining", "79140");
}

TEST(a_clock_corrected_while_down_brings_a_calendar_back)
{
    rig_start();
    DO("wall 2098-01-01");
    DO("set a cron=0_*/2_*_*_*");
    rig_close();
    driver.kernel.of[KERNEL_REALTIME] = DRIVER_EPOCH + MINUTE;
    rig_open();
    EXPECT("pass 2h", "a #1 due 7200");
}

TEST(a_timer_set_before_the_wall_clock_was_is_still_dated_after_a_restart)
{
    rig_prepare();
    driver.kernel.of[KERNEL_REALTIME] = HOUR;
    rig_open();
    DO("set a cron=@hourly");
    restart(0);
    EXPECT("wall +1m", "");
    EXPECT("pass 1h", "a #1 due 3600");
}

TEST_EACH(ids_and_serials_only_rise, 2)
{
    rig_start();
    ck_assert_uint_eq(driver.space->serial, 0);
    for (int run = 0; run < 3; run++) {
        DO("set a after=0 lifetime=memory");
        const uint64_t id = driver.space->last_id;
        const uint64_t serial = driver.space->serial;
        (_i ? rig_crash : rig_close)();
        rig_open();
        ck_assert_uint_gt(driver.space->serial, serial);
        DO("set a after=1 lifetime=memory");
        ck_assert_uint_gt(driver.space->last_id, id);
    }
    if (_i == 0)
        ck_assert_uint_le(driver.core->used.id, 4 * ID_BLOCK);
}
