/* Timers that count from the boot, and timers that wake the machine. */
#include "tests/unit/core/driver/script.h"

/* How long until the machine would be woken. */
static nanos time_to_alarm(enum kernel_clock clock)
{
    const nanos deadline = core_waking_deadline(driver.core, clock);
    return deadline == NEVER ? NEVER : deadline - driver.kernel.of[clock];
}

TEST(a_boot_timer_fires_once_in_each_boot)
{
    DO("set a boot=10");
    EXPECT("get a state remaining", "running never");
    EXPECT("down 5", "");
    EXPECT("reboot 95", "");
    EXPECT("pass 10", "a #1 due 110");
    EXPECT("down 0", "");
    EXPECT("pass 90", "");
    DO("reboot 0");
    EXPECT("pass 10", "a #2 due 210");
}

TEST(a_moment_that_is_still_ahead_counts)
{
    DO("set a boot=2h times=2");
    DO("down 0");
    EXPECT("pass 1h", "a #1 due 3600");
    DO("reboot 0");
    EXPECT("pass 2h", "a #2 due 10800 last");
}

TEST(a_daemon_that_starts_late_in_a_boot_fires_late)
{
    DO("set a boot=10");
    DO("save");
    machine_reboot(0);
    EXPECT("down 30 crash", "a #1 due 10");
}

TEST(a_boot_that_passes_in_a_pause_is_dropped)
{
    DO("set a boot=10 paused");
    DO("reboot 0");
    DO("pass 20");
    EXPECT("resume a", "a resumed");
    DO("pause a");
    DO("reboot 0");
    DO("pass 4");
    DO("resume a");
    EXPECT("pass 6", "a #2 due 30 skipped 1");
}

TEST(a_trigger_leaves_a_boot_timer_for_the_next_boot)
{
    DO("set a boot=10");
    EXPECT("trigger a", "a #1 due 0");
    EXPECT("restart a", "invalid_params name");
    EXPECT("shift a 1", "invalid_params name");
    DO("reboot 0");
    EXPECT("pass 10", "a #2 due 10");
}

TEST(boot_and_wake_need_the_right_clock_and_one_machine)
{
    EXPECT("set a boot=1 clock=realtime", "invalid_params clock");
    EXPECT("set a after=1 wake clock=monotonic", "invalid_params wake");
    driver.core->is_fleet = true;
    EXPECT("set a boot=1", "invalid_params boot");
    EXPECT("set a after=1 wake", "invalid_params wake");
}

TEST(only_a_running_timer_with_wake_sets_an_alarm)
{
    DO("set plain every=1");
    ck_assert_int_eq(time_to_alarm(KERNEL_BOOTTIME), NEVER);
    DO("set a after=100 wake retain=5");
    DO("set b at=+200 wake");
    DO("reboot 10");
    ck_assert_int_eq(time_to_alarm(KERNEL_BOOTTIME), 90 * SECOND);
    ck_assert_int_eq(time_to_alarm(KERNEL_REALTIME), 190 * SECOND);
    DO("pause a");
    DO("cancel b");
    ck_assert(time_to_alarm(KERNEL_BOOTTIME) == NEVER && time_to_alarm(KERNEL_REALTIME) == NEVER);
    DO("resume a");
    DO("suspend 90");
    ck_assert_int_eq(time_to_alarm(KERNEL_BOOTTIME), NEVER);
}

TEST(a_namespace_wakes_the_machine_at_most_once_a_minute)
{
    DO("set a every=1 wake");
    DO("set b at=+30 wake");
    DO("suspend 1");
    ck_assert_int_eq(time_to_alarm(KERNEL_BOOTTIME), MINUTE);
    ck_assert_int_eq(time_to_alarm(KERNEL_REALTIME), MINUTE);
    ck_assert_int_eq(driver_time_to_wake(), SECOND);
}

TEST(waking_needs_the_right_to_it)
{
    EXPECT("set a every=1h wake as=2", "denied wake");
    DO("set a every=1h as=2");
    EXPECT("edit a wake as=2", "denied wake");
    DO("edit a wake");
    EXPECT("set a every=1 if=update as=2", "denied wake");
    ck_assert_int_eq(time_to_alarm(KERNEL_BOOTTIME), HOUR);
}

TEST(boot_with_every_repeats_until_the_next_boot)
{
    DO("set a boot=2m every=1h");
    EXPECT("pass 62m", "a #1 due 120; a #2 due 3720");
    EXPECT("reboot 5h", "");
    EXPECT("pass 62m", "a #3 due 21840; a #4 due 25440");
}

TEST(boot_with_rest_repeats_after_each_job)
{
    DO("set a boot=2h rest=10m queue=q");
    DO("reboot 0");
    DO("take q");
    EXPECT("pass 2h", "a #1 due 7200; a attempt 1");
    DO("ack a");
    EXPECT("pass 10m", "a #2 due 7800; a attempt 1");
}

TEST(a_fixed_jitter_is_the_same_each_time)
{
    DO("set a cron=0_3_*_*_* tz=UTC jitter=1h fixed-jitter");
    const char *remaining = test_format("%s", script_run("get a remaining"));
    DO("pass 1d");
    EXPECT("get a seq remaining", test_format("1 %s", remaining));
    DO("reboot 0");
    DO("set a cron=0_3_*_*_* tz=UTC jitter=1h fixed-jitter");
    EXPECT("get a remaining", remaining);
}

TEST(a_repeating_boot_timer_ends_when_its_last_occurrences_pass_together)
{
    DO("set a boot=61m every=1m times=3");
    EXPECT("stall 10m", "a #3 due 180 count 3 last");
}
