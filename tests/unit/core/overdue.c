/* Overdue timers, and when failures are reported. */
#include "tests/unit/core/driver/script.h"

static bool gives(const char *command, const char *words)
{
    return strstr(script_run(command), words) != NULL;
}

TEST(max_age_counts_from_the_set_or_the_last_success_even_in_a_pause)
{
    DO("set a every=1h queue=q alerts=r max-age=90m recovery lease=9d");
    DO("take q");
    DO("pass 1h");
    DO("ack a");
    DO("pause a");
    EXPECT("pass 89m", "");
    EXPECT("get a health", "well");
    EXPECT("pass 1m", "overdue created; overdue #1 due 9000 last");
    EXPECT("reboot 1d", "");
    EXPECT("get a health", "overdue");
    DO("take q");
    DO("trigger a");
    DO("resume a");
    ck_assert(gives("ack a", "recovered created"));
    EXPECT("get a health", "well");
    ck_assert(gives("pass 90m", "overdue replaced"));
}

TEST(a_command_that_hangs_for_a_day_is_overdue_and_is_reported_once)
{
    DO("take run");
    DO("take q");
    DO("set a after=0 queue=run alerts=r lease=9d");
    DO("set b after=0 queue=q alerts=r lease=9d");
    EXPECT("pass 1439m", "");
    EXPECT("get a health", "well");
    EXPECT("pass 1m", "overdue created; overdue #1 due 86400 last");
    EXPECT("get b health", "overdue");
    EXPECT("down 1d", "");
}

TEST_EACH(time_in_a_pause_is_no_part_of_a_jobs_age, 2)
{
    static const char *const pauses[][2] = {{"pause a", "resume a"},
                                            {"queue.pause run", "queue.resume run"}};
    DO("set a after=0 queue=run alerts=r");
    DO("pass 23h");
    DO(pauses[_i][0]);
    EXPECT("pass 2d", "");
    DO("down 1h");
    DO(pauses[_i][1]);
    DO("down 0");
    EXPECT("pass 59m", "");
    EXPECT("get a health", "well");
    ck_assert(gives("pass 1m", "overdue created"));
}

TEST(a_job_that_holds_up_the_next_is_overdue_sooner)
{
    DO("take q");
    DO("set a every=10m queue=q lease=9d");
    DO("pass 18m");
    DO("ack a");
    DO("down 0");
    DO("take q");
    DO("pass 25m");
    EXPECT("get a health", "well");
    DO("pass 1m");
    EXPECT("get a health", "overdue");
}

TEST(alerts_wait_for_several_failures_and_then_come_no_more_often_than_asked)
{
    DO("set a every=1m queue=q alerts=r alert-after=3 alert-every=5m recovery");
    char reported[16] = "";
    for (int i = 0; i < 9; i++) {
        DO("down 0");
        DO("take q");
        DO("pass 1m");
        reported[i] = gives("fail a", "report") ? 'x' : '.';
    }
    ck_assert_str_eq(reported, "..x....x.");
    DO("pass 1m");
    ck_assert(gives("ack a", "recovered created"));
    DO("pass 1m");
    EXPECT("ack a", "");
    DO("pass 1m");
    EXPECT("fail a", "a failed");
}

TEST(alert_settings_need_somewhere_to_report)
{
    EXPECT("set a every=1m queue=q alert-after=3", "invalid_params alert_after");
}
