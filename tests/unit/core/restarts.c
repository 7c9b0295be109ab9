/* Suspends, restarts and reboots. */
#include "tests/unit/core/driver/script.h"

TEST(only_monotonic_leaves_out_a_suspend)
{
    DO("set a after=60");
    DO("set m after=60 clock=monotonic");
    EXPECT("suspend 88", "a #1 due 60 last");
    EXPECT("get m remaining", "60");
    EXPECT("pass 60", "m #1 due 148 last");
}

TEST(only_monotonic_leaves_out_the_downtime_of_a_reboot)
{
    DO("clock.create game scale=2");
    DO("set a after=7d");
    DO("set m after=7d clock=monotonic");
    DO("set r at=+8d");
    DO("pass 3d");
    DO("reboot 12h");
    DO("pass 12h");
    DO("reboot 12h");
    EXPECT("clock.get game", "777600");
    EXPECT("pass 3d", "a #1 due 604800 last");
    EXPECT("get m remaining", "43200");
    EXPECT("get r remaining", "43200");
}

TEST(monotonic_counts_while_only_the_daemon_is_down)
{
    DO("set m after=10 clock=monotonic");
    DO("down 4");
    EXPECT("get m remaining", "6");
}

TEST(a_firing_missed_while_down_has_its_true_due)
{
    DO("set a after=10");
    EXPECT("reboot 1h", "a #1 due 10 last");
    EXPECT("down 1", "");
}

TEST(jitter_is_the_same_after_a_restart)
{
    DO("set a cron=@daily jitter=22h");
    DO("save");
    const char *before = test_format("%s", script_run("pass 5d"));
    script_reset();
    DO("set a cron=@daily jitter=22h");
    DO("reboot 0");
    EXPECT("pass 5d", before);
}

TEST(restart_takes_the_whole_time_after_the_daemon_has_restarted)
{
    DO("set a after=30m");
    DO("set b after=30m");
    DO("shift b 5m");
    DO("pass 15m");
    DO("down 1");
    DO("restart a");
    DO("restart b");
    EXPECT("get a remaining", "1800");
    EXPECT("get b remaining", "1800");
}

TEST(only_durable_things_come_back)
{
    DO("clock.create kept manual");
    DO("clock.create lost lifetime=memory");
    DO("tick kept 1.5 frame=9");
    DO("set lost after=1 lifetime=memory");
    DO("set cancelled after=1");
    DO("set demoted after=1");
    DO("set g/a after=10");
    DO("set h/a after=10");
    DO("group.pause g");
    DO("group.pause h lifetime=memory");
    DO("save");
    DO("cancel cancelled");
    DO("set demoted after=1 lifetime=memory");
    EXPECT("reboot 1h", "");
    EXPECT("clock.get kept", "1.5 frame 9");
    EXPECT("clock.get lost", "not_found name");
    EXPECT("get g/a state remaining", "paused 10");
    EXPECT("get h/a state remaining", "running 10");
    ck_assert_uint_eq(driver.space->timers.count, 2);
}

TEST(after_a_crash_an_unsaved_firing_comes_again_with_its_id)
{
    DO("set a every=10");
    DO("save");
    DO("pass 10");
    const uint64_t serial = driver.space->serial;
    EXPECT("down 1 crash", "a #1 due 10");
    EXPECT("get a id", "1");
    ck_assert_uint_gt(driver.space->serial, serial);
    DO("set b after=1");
    EXPECT("get b id", "1048577");
}

TEST(retention_runs_on_across_a_reboot)
{
    DO("set a after=0 retain=1h");
    DO("reboot 59m");
    EXPECT("get a state", "done");
    DO("pass 1m");
    EXPECT("get a", "not_found name");
}

TEST(a_clock_deleted_and_made_again_is_stored_as_the_new_one)
{
    DO("clock.create game manual");
    DO("set a after=1 clock=game");
    DO("save");
    DO("clock.delete game");
    DO("clock.create game scale=2");
    DO("set b after=4 clock=game");
    EXPECT("down 2", "b #1 due 4 last");
}

static const char *const doubtful_walls[] = {"1970-01-01", "-1d"};

TEST_EACH(unknown_or_negative_downtime_counts_as_none, COUNT_OF(doubtful_walls))
{
    DO("set a after=1h");
    DO(test_format("reboot 1d wall=%s", doubtful_walls[_i]));
    EXPECT("wall +1d", "");
    EXPECT("get a remaining", "3600");
}

TEST(downtime_is_unknown_if_the_wall_clock_was_unset_at_the_stop)
{
    DO("set a after=1h");
    DO("reboot 0 wall=1970-01-01");
    DO("pass 10m");
    DO("reboot 0 wall=+1d");
    EXPECT("get a remaining", "3000");
}
