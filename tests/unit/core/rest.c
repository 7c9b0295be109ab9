/* Timers whose next occurrence counts from the end of their job. */
#include "tests/unit/core/driver/script.h"

TEST(rest_counts_from_the_end_of_the_job_and_is_the_default_of_after)
{
    DO("take q");
    DO("set a rest=10 queue=q lease=1h");
    EXPECT("pass 10", "a #1 due 10; a attempt 1");
    EXPECT("pass 100", "");
    EXPECT("get a state remaining", "waiting never");
    DO("ack a");
    EXPECT("get a state remaining", "running 10");
    EXPECT("pass 10", "a #2 due 120; a attempt 1");
    EXPECT("set a after=10 rest=10 queue=q lease=1h if=ensure", "kept");
}

TEST(rest_begins_when_the_job_is_given_up_and_not_at_a_retry)
{
    DO("take q");
    DO("set a after=0 rest=10 queue=q attempts=2 backoff=20");
    DO("retry a");
    EXPECT("pass 20", "a attempt 2");
    EXPECT("retry a", "a failed");
    EXPECT("pass 10", "a #2 due 30; a attempt 1");
}

TEST(after_an_abort_rest_waits_for_the_worker)
{
    DO("take q");
    DO("set a after=0 rest=10 queue=q");
    DO("abort a");
    DO("pass 5");
    EXPECT("get a remaining", "never");
    DO("ack a");
    EXPECT("get a remaining", "10");
}

TEST(rest_stands_still_in_a_pause_and_outlasts_a_restart)
{
    DO("take q");
    DO("set a after=0 rest=10 queue=q");
    DO("pause a");
    DO("down 1");
    EXPECT("get a remaining", "never");
    DO("ack a");
    DO("reboot 1h");
    EXPECT("get a state remaining", "paused 10");
    DO("resume a");
    EXPECT("pass 10", "a #2 due 3611");
}

TEST(times_and_until_end_a_resting_timer)
{
    DO("take q prefetch=2");
    DO("set a after=0 rest=10 queue=q times=2");
    DO("set b at=+0 rest=10 queue=q until=+15");
    DO("ack a");
    DO("pass 6");
    EXPECT("ack b", "b expired");
    EXPECT("get b", "not_found name");
    EXPECT("pass 4", "a #2 due 10 last; a attempt 1");
    DO("ack a");
    EXPECT("get a", "not_found name");
}

TEST(a_dropped_occurrence_begins_the_next_rest)
{
    DO("set a rest=10 queue=q missed=skip grace=1s");
    EXPECT("stall 100", "");
    EXPECT("pass 10", "a #2 due 110 skipped 1");
}

TEST(a_trigger_begins_a_rest_but_leaves_a_later_first_occurrence)
{
    DO("take q prefetch=2");
    DO("set a rest=10 queue=q");
    DO("set b after=100 rest=10 queue=q");
    DO("pass 5");
    DO("trigger a");
    DO("trigger b");
    DO("ack a");
    DO("ack b");
    EXPECT("get a remaining", "10");
    EXPECT("get b remaining", "95");
}

TEST(a_new_rest_counts_from_now_or_from_the_end_of_the_job)
{
    DO("take q");
    DO("set a rest=10 queue=q");
    DO("pass 4");
    DO("edit a rest=20");
    EXPECT("pass 20", "a #1 due 24; a attempt 1");
    DO("edit a rest=3");
    EXPECT("get a remaining", "never");
    DO("ack a");
    DO("pass 1");
    DO("restart a");
    EXPECT("get a remaining", "3");
}

TEST(a_wall_clock_set_far_back_does_not_prolong_a_rest)
{
    DO("set a rest=10 queue=q clock=realtime");
    DO("wall -1d");
    EXPECT("get a remaining", "10");
}

TEST(rest_needs_a_queue_and_no_other_period)
{
    EXPECT("set a rest=1", "invalid_params rest");
    EXPECT("set a rest=1 every=1 queue=q", "invalid_params rest");
    EXPECT("set a rest=1 cron=@daily queue=q", "invalid_params rest");
}

TEST(a_rest_begins_when_an_occurrence_that_an_edit_kept_is_dropped)
{
    DO("set a rest=45 queue=q jitter=160");
    EXPECT("pass 45001ms", "");
    DO("edit a missed=skip grace=0");
    DO("freeze 4m");
    EXPECT("get a skips", "1:late");
    ck_assert_ptr_nonnull(strstr(script_run("pass 4m"), "a #2"));
}
