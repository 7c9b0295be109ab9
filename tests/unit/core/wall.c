/* realtime and calendar timers, under a wall clock that is stepped, unset or moved to a new zone.
 */
#include "tests/unit/core/driver/script.h"

TEST(a_step_does_not_touch_a_duration)
{
    DO("set a after=3");
    EXPECT("wall +365d", "");
    EXPECT("pass 3", "a #1 due 31536003 last");
}

TEST(missed_applies_to_a_step_forward)
{
    DO("set a cron=@hourly");
    DO("set b cron=@hourly missed=skip");
    DO("set c cron=@daily missed=all");
    EXPECT("wall +48.5h", "a #48 due 172800 count 48; c #1 due 86400; c #2 due 172800");
    EXPECT("pass 30m", "a #49 due 176400; b #49 due 176400 skipped 48");
}

static const char *const hourly[] = {"set a cron=@hourly", "set a at=+1h every=1h",
                                     "set a every=1h clock=realtime"};

TEST_EACH(nothing_fires_twice_after_a_step_back_of_three_hours, COUNT_OF(hourly))
{
    DO(hourly[_i]);
    DO("pass 5h");
    DO("wall +2h");
    DO("down 0");
    EXPECT("pass 4h", "a #6 due 21600");
}

TEST_EACH(a_repeating_timer_goes_on_after_a_longer_step_back, 2 * COUNT_OF(hourly))
{
    DO(hourly[_i / 2]);
    DO("set once at=+6h");
    DO("pass 5h");
    DO(_i % 2 ? "wall +119m" : "down 0 wall=+119m");
    EXPECT("pass 1m", "a #6 due 7200");
    EXPECT("get once remaining", "14400");
}

TEST(a_stop_straight_after_a_step_back_does_not_hide_it)
{
    DO("set a cron=@hourly");
    DO("pass 1d");
    DO("wall +30m busy");
    DO("down 0");
    EXPECT("get a remaining", "1800");
}

TEST(a_cron_set_in_2098_fires_soon_after_the_clock_is_corrected)
{
    DO("wall 2098-06-01T00:30Z");
    DO("set a cron=0_*/2_*_*_*");
    DO("wall 2019-09-10T10:30Z");
    EXPECT("get a remaining", "5400");
    ck_assert_ptr_nonnull(strstr(script_run("pass 90m"), "a #1"));
}

TEST(realtime_holds_while_the_wall_clock_is_in_1970)
{
    DO("set a cron=*_*_*_*_* times=5");
    DO("reboot 0 wall=1970-01-01");
    DO("set b cron=*_*_*_*_* times=5");
    DO("set c after=20 clock=realtime");
    DO("set d at=+1");
    EXPECT("pass 1h", "");
    EXPECT("wall +30", "d #1 due 1 last");
    EXPECT("pass 30", "c #1 due 50 last; a #1 due 60; b #1 due 60");
}

TEST(a_timer_set_in_1970_is_dated_after_a_restart_too)
{
    DO("wall 1970-01-01");
    DO("set a every=10 clock=realtime");
    DO("set b cron=@daily until=-1d");
    EXPECT("reboot 0 wall=+0", "b expired");
    EXPECT("pass 10", "a #1 due 10");
}

TEST(a_wall_clock_behind_the_saved_time_is_trusted_after_ten_minutes)
{
    DO("set a cron=*_*_*_*_*");
    DO("reboot 0 wall=-1d");
    DO("set b at=-1d");
    EXPECT("pass 9m", "");
    EXPECT("pass 1m", "b #1 due -86400 last");
    EXPECT("pass 1m", "a #1 due -85740");
}

TEST(a_wall_clock_is_trusted_once_it_reaches_the_saved_time)
{
    DO("reboot 0 wall=-1m");
    DO("set a at=-30");
    EXPECT("pass 59", "");
    EXPECT("pass 1", "a #1 due -30 last");
}

TEST(resuming_drops_the_dates_that_passed)
{
    DO("set a cron=*/5_*_*_*_*_*");
    DO("pause a");
    DO("pass 22");
    EXPECT("get a remaining elapsed", "3 2");
    EXPECT("resume a", "a resumed");
    EXPECT("pass 3", "a #5 due 25 skipped 4");
}

TEST(resuming_fires_an_overdue_one_shot_and_expires_a_spent_schedule)
{
    DO("set once at=+5 paused");
    DO("set a at=+5 every=5 times=2 paused");
    DO("pass 1m");
    EXPECT("resume once", "once resumed; once #1 due 5 last");
    EXPECT("resume a", "a resumed; a expired");
}

TEST(later_dates_do_not_follow_a_shift)
{
    DO("set a cron=@hourly");
    DO("shift a -10m");
    DO("down 0");
    EXPECT("pass 2h", "a #1 due 3000; a #2 due 7200");
    DO("shift a 90m");
    DO("down 0");
    EXPECT("pass 3h", "a #3 due 16200; a #4 due 18000");
}

TEST(a_calendar_ends_at_until_or_with_its_last_date)
{
    DO("set a cron=@hourly until=+2h");
    EXPECT("pass 1d", "a #1 due 3600; a #2 due 7200 last");
    DO("wall 2199-06-01");
    DO("set b cron=@yearly");
    ck_assert_ptr_nonnull(strstr(script_run("pass 365d"), "last"));
    EXPECT("set b cron=@yearly", "invalid_params cron");
}

TEST(only_local_timers_follow_the_machines_zone)
{
    DO("set local cron=0_12_*_*_*");
    DO("set fixed cron=0_12_*_*_* tz=UTC");
    DO("set stopped cron=0_12_*_*_* paused");
    EXPECT("zone Asia/Tokyo", "");
    EXPECT("get stopped remaining", "10800");
    EXPECT("pass 12h", "local #1 due 10800; fixed #1 due 43200");
}

TEST(a_zone_change_fires_no_date_that_it_moves_into_the_past)
{
    DO("set a cron=0_12_*_*_*");
    DO("pass 5h");
    EXPECT("zone Asia/Tokyo", "");
    EXPECT("pass 1d", "a #1 due 97200");
}

TEST(a_daily_date_keeps_its_wall_time_across_daylight_saving)
{
    DO("wall 2027-03-27T11:00Z");
    DO("set a cron=0_12_*_*_* tz=Europe/Berlin");
    EXPECT("get a remaining", "82800");
}

TEST(no_occurrence_is_due_before_start)
{
    DO("set dated cron=0_*_*_*_* tz=UTC start=+3h");
    DO("set ahead every=2h start=+150m");
    DO("set behind every=4h start=-10h");
    EXPECT("pass 3h", "behind #1 due 7200; ahead #1 due 9000; dated #1 due 10800");
    EXPECT("set a after=1m start=+1h", "invalid_params start");
}

TEST(a_calendar_takes_no_period)
{
    EXPECT("set a cron=0_*_*_*_* every=1h", "invalid_params every");
}

TEST_EACH(start_stays_a_floor, 2)
{
    DO("set a every=1m start=+1d");
    DO(_i == 0 ? "edit a every=2m" : "wall -4h");
    EXPECT("pass 23h", "");
}
