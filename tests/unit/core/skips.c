/* Occurrences that do not run, and those that a pause or an edit must keep. */
#include "daemon/core/state/schedule.h"
#include "tests/unit/core/driver/script.h"

#define HOURLY "set a cron=0_*_*_*_* tz=UTC queue=q history=9 lease=9d"

TEST(dates_in_a_pause_are_skips_when_read_and_are_sent_on_resume)
{
    DO("verbose");
    DO(HOURLY);
    DO("pause a");
    DO("pass 150m");
    EXPECT("get a skips seq", "2:pausedx2 0");
    DO("reboot 1h");
    EXPECT("resume a* totals", "a resumed; a 3:pausedx3; count 1 skipped 3 running 0");
    DO("down 1s");
    EXPECT("get a skips", "3:pausedx3");
    EXPECT("pass 30m", "a #4 due 14400 skipped 3");
}

TEST(an_edit_saves_and_sends_the_skips_of_a_pause_which_then_merge)
{
    DO("verbose");
    DO(HOURLY " paused");
    DO("pass 150m");
    EXPECT("edit a cron=30_*_*_*_* tz=UTC dry", "");
    EXPECT("edit a cron=45_*_*_*_* tz=UTC", "a updated; a 2:pausedx2");
    DO("pass 1h");
    EXPECT("get a skips", "3:pausedx3");
    EXPECT("resume a", "a resumed; a 3:paused");
    EXPECT("get a skips", "3:pausedx3");
}

TEST_EACH(with_missed_all_dates_in_a_pause_fire_on_resume, 3)
{
    DO("set g/a cron=0_*_*_*_* tz=UTC missed=all");
    DO("group.pause g");
    DO("pass 150m");
    if (_i == 1)
        DO("edit g/a cron=45_*_*_*_* tz=UTC");
    if (_i == 2)
        DO("shift g/a 1m");
    DO("down 1s");
    EXPECT("group.resume g", "g/a resumed; count 1; g/a #1 due 3600; g/a #2 due 7200");
}

TEST_EACH(a_resume_with_skip_drops_only_what_passed_in_the_pause, 2)
{
    DO(HOURLY " missed=all");
    DO("pass 150m");
    DO("pause a");
    DO("pass 2h");
    if (_i == 1)
        DO("edit a cron=45_*_*_*_* tz=UTC");
    EXPECT("resume a* skip totals", "a resumed; count 1 skipped 2 running 0");
    EXPECT("get a skips", "4:pausedx2");
    EXPECT("take q", "a attempt 1");
    EXPECT("ack a", "a #2 due 7200; a attempt 1");
    EXPECT("ack a", "");
    EXPECT("get a skips", "4:pausedx2");
}

TEST(an_edit_keeps_an_occurrence_in_its_jitter_delay)
{
    DO("set a cron=0_3_*_*_* tz=UTC jitter=6h");
    EXPECT("pass 10801s", "");
    const nanos due = schedule_due(table_find(&driver.space->timers, TEXT("a")));
    DO("edit a cron=0_3,15_*_*_* tz=UTC");
    DO("down 0");
    ck_assert_int_eq(schedule_due(table_find(&driver.space->timers, TEXT("a"))), due);
    ck_assert_ptr_nonnull(strstr(script_run("pass 6h"), "a #1 due"));
}

TEST_EACH(an_edit_keeps_a_backlog_with_its_dates, 3)
{
    static const char *const edits[] = {"edit a cron=30_9_*_*_* tz=UTC", "edit a after=9h",
                                        "edit a jitter=1"};
    DO(HOURLY " missed=all");
    DO("pass 4h");
    DO(edits[_i]);
    DO("reboot 1s");
    EXPECT("take q", "a attempt 1");
    EXPECT("ack a", "a #2 due 7200; a attempt 1");
    EXPECT("ack a", "a #3 due 10800; a attempt 1");
    EXPECT("ack a", "a #4 due 14400; a attempt 1");
    EXPECT("ack a", "");
}

TEST(a_backlog_that_has_no_room_fires_as_one_with_its_count)
{
    DO(HOURLY " missed=all");
    DO("pass 9h");
    driver.core->memory.limit_each = 1;
    DO("pause a");
    DO("resume a");
    EXPECT("take q", "a attempt 1");
    EXPECT("ack a", "a #9 due 32400 count 8; a attempt 1");
}

TEST(moving_a_one_shot_that_is_due_makes_no_second_occurrence)
{
    DO("set a at=+1m paused");
    DO("pass 2m");
    DO("edit a at=+1h");
    EXPECT("resume a", "a resumed");
    EXPECT("pass 1h", "a #1 due 3600 last");
}

TEST(a_job_that_nobody_begins_within_its_grace_is_skipped)
{
    DO("verbose");
    DO(HOURLY " missed=skip");
    EXPECT("pass 65m", "a #1 due 3600");
    EXPECT("pass 1us", "a 1:not_started");
    DO("pass 1h");
    DO("down 1s");
    EXPECT("get a skips health state", "2:not_startedx2 unstarted running");
    EXPECT("take q", "");
    DO("pass 1h");
    EXPECT("decline a", "a 3:declined");
    EXPECT("get a skips health", "3:declined,2:not_startedx2 well");
}

TEST(downtime_is_late_and_the_timers_own_job_is_busy)
{
    DO("take q");
    DO(HOURLY " missed=skip");
    DO("pass 210m");
    DO("ack a");
    DO("reboot 2h");
    EXPECT("get a skips", "5:latex2,3:busyx2");
    DO("take q prefetch=0");
    DO("pass 31m");
    DO("reboot 3h");
    EXPECT("get a skips", "8:latex5,3:busyx2");
}

TEST_EACH(time_for_which_a_job_is_held_is_no_part_of_its_grace, 4)
{
    static const char *const holds[][2] = {
        {"queue.pause q", "queue.resume q"},
        {"queue.set q concurrency=1", "ack first"},
        {"queue.set q rate=1 per=61m", "pass 1m"},
        {"queue.set q each=1", "ack first"},
    };
    DO(holds[_i][0]);
    DO("set first after=0 queue=q key=k lease=1d");
    DO("take q prefetch=5");
    DO("set a after=0 queue=q key=k missed=skip");
    DO("pass 50m");
    DO("down 10m");
    DO("take q prefetch=5");
    ck_assert_ptr_nonnull(strstr(script_run(holds[_i][1]), "a attempt 1"));
}

TEST(the_timers_own_pause_uses_up_a_grace)
{
    DO("set a after=0 queue=q missed=skip retain=1h");
    DO("pause a");
    EXPECT("pass 6m", "a expired");
    EXPECT("get a state skips", "done 1:not_started");
}

TEST(a_job_that_has_not_begun_takes_in_later_occurrences)
{
    DO(HOURLY);
    DO("pass 150m");
    DO("edit a cron=45_*_*_*_* tz=UTC");
    DO("pass 20m");
    EXPECT("take q", "a #3 due 9900 count 2; a attempt 1");
    EXPECT("ack a", "");
    EXPECT("get a runs count", "3.1:ok 3");
}

TEST(a_job_that_has_begun_keeps_its_seq)
{
    DO("take q");
    DO(HOURLY);
    DO("pass 1h");
    EXPECT("release a after=2h", "");
    EXPECT("pass 2h", "a attempt 1");
    EXPECT("ack a", "a #3 due 10800 count 2; a attempt 1");
}

TEST(history_bounds_the_skips_which_pass_to_a_replacement)
{
    DO("take q");
    DO("set a every=1m queue=q history=2");
    for (int i = 0; i < 3; i++) {
        DO("pass 1m");
        DO("decline a");
        DO("pass 1m");
        DO("ack a");
    }
    EXPECT("get a skips", "5:declined,3:declined");
    DO("set a every=1m queue=q history=1");
    DO("down 0");
    EXPECT("get a skips", "5:declined");
}

TEST(a_year_of_skips_is_one_step)
{
    DO("set a every=1s queue=q missed=skip grace=0 after=1s");
    DO("reboot 365d busy");
    ck_assert(step_once(driver.space));
    driver_take_events();
    ck_assert_ptr_nonnull(strstr(script_run("get a skips"), "31535999:latex31535999"));
}

TEST(overdue_timers_with_jitter_are_spread_at_a_start)
{
    for (int name = 'a'; name <= 'e'; name++)
        DO(test_format("set %c cron=0_3_*_*_* tz=UTC jitter=30m", name));
    EXPECT("reboot 10h", "");
    int minutes_with_firings = 0;
    for (int minute = 0; minute < 30; minute++)
        minutes_with_firings += script_run("pass 1m")[0] != '\0';
    ck_assert_int_ge(minutes_with_firings, 3);
    for (int name = 'a'; name <= 'e'; name++)
        EXPECT(test_format("get %c seq", name), "1");
}

TEST(a_restart_gives_no_new_grace_to_a_job_that_is_not_held)
{
    DO("queue.set q concurrency=1");
    DO("set a after=0 queue=q missed=skip");
    DO("pass 4m");
    DO("down 1s");
    EXPECT("pass 1m", "a expired");
}

TEST_EACH(a_hold_that_ended_just_before_a_restart_has_used_no_grace, 10)
{
    static const char *const holds[][2] = {
        {"queue.pause q", "queue.resume q"},     {"queue.set q concurrency=1", "ack first"},
        {"queue.set q rate=1 per=4m", "pass 0"}, {"queue.set q each=1", "ack first"},
        {"queue.set q each=1", "queue.set q"},
    };
    DO("set first after=0 queue=q key=k lease=1d");
    DO("take q");
    DO("set a after=0 queue=q key=k missed=skip");
    DO("release first busy");
    DO(test_format("%s busy", holds[_i / 2][0]));
    DO("save");
    DO("take q prefetch=0");
    DO("pass 4m");
    DO(holds[_i / 2][1]);
    DO("pass 10");
    DO("save");
    DO(_i % 2 ? "down 10 crash" : "reboot 10");
    EXPECT("pass 280", "");
    EXPECT("pass 1", "a expired");
}

TEST(a_held_job_with_no_grace_outlasts_a_restart_and_an_edit)
{
    DO("queue.pause q");
    DO("set a after=0 queue=q missed=skip grace=0");
    EXPECT("down 1s", "");
    EXPECT("edit a payload=1", "a updated");
}

TEST(a_boot_timers_skips_in_a_pause_outlast_a_reboot)
{
    DO("set a boot=61m every=1m queue=q history=9 paused");
    DO("pass 150");
    EXPECT("get a skips", "2:pausedx2");
    DO("reboot 1h");
    EXPECT("get a skips", "2:pausedx2");
}

TEST(an_edit_that_records_the_last_skip_ends_the_timer)
{
    DO(HOURLY " missed=all times=1 paused");
    DO("pass 2h");
    DO("edit a jitter=1");
    DO("resume a skip busy");
    EXPECT("edit a payload=1", "a updated; a expired");
}
