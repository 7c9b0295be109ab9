/* Queues, workers, leases and attempts. */
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/script.h"

TEST(a_job_waits_for_a_worker_and_ends_with_its_ack)
{
    DO("set a after=1 queue=q retain=1h");
    EXPECT("pass 5", "a #1 due 1 last");
    EXPECT("get a state", "waiting");
    EXPECT("queue.get q", "1 waiting, 0 assigned, 0 failed, 0 workers");
    EXPECT("take q", "a attempt 1");
    EXPECT("queue.get q", "0 waiting, 1 assigned, 0 failed, 1 workers");
    DO("pass 2");
    EXPECT("ack a result=42", "");
    EXPECT("ack a", "count 0");
    EXPECT("get a state run", "done ok from 5 to 7 with 42");
    DO("cancel a");
    DO("take q prefetch=0");
    EXPECT("queue.get q", "");
}

TEST(jobs_go_oldest_first_to_workers_in_turn)
{
    DO("set c after=3 queue=q");
    DO("set a after=1 queue=q");
    DO("set b after=2 queue=q");
    DO("set d after=4 queue=q");
    DO("pass 4");
    DO("take q prefetch=2 as=1 busy");
    EXPECT("take q as=2", "a attempt 1 to 1; b attempt 1 to 2; c attempt 1 to 1");
    EXPECT("release a", "a attempt 1 to 1");
    DO("take q prefetch=0 as=1");
    EXPECT("ack a", "");
    EXPECT("ack b", "d attempt 1 to 2");
}

TEST(backoff_doubles_up_to_an_hour_for_25_attempts)
{
    DO("take q");
    DO("set a after=0 queue=q");
    for (int attempt = 2, wait = 1; attempt <= 25; attempt++) {
        DO("retry a");
        ck_assert_int_eq(driver_time_to_wake(), wait * SECOND);
        EXPECT(test_format("pass %d", wait), test_format("a attempt %d", attempt));
        wait = wait < 1800 ? wait * 2 : 3600;
    }
    EXPECT("retry a", "a failed");
    EXPECT("queue.get q", "0 waiting, 0 assigned, 1 failed, 1 workers");
}

TEST(no_limit_on_attempts_does_not_overflow_the_backoff)
{
    DO("take q");
    DO("set a after=0 queue=q attempts=0");
    for (int attempt = 1; attempt < 100; attempt++)
        DO("retry a after=0");
    DO("retry a");
    ck_assert_int_eq(driver_time_to_wake(), HOUR);
}

TEST(a_lease_runs_on_monotonic_and_touch_starts_it_again)
{
    DO("take q");
    DO("set a after=0 queue=q lease=10 backoff=0");
    EXPECT("suspend 1h", "");
    DO("pass 9");
    DO("touch a");
    EXPECT("pass 9.999999999", "");
    EXPECT("pass 0.000000001", "a attempt 2");
    EXPECT("get a run", "lease_expired from 0 to 3619");
}

TEST(a_lost_worker_uses_an_attempt)
{
    DO("take q as=1");
    DO("set a after=0 queue=q");
    DO("take q as=2");
    EXPECT("close 1", "");
    EXPECT("ack a", "count 0");
    EXPECT("get a run", "worker_lost from 0 to 0");
    EXPECT("pass 1", "a attempt 2 to 2");
}

TEST(a_failed_timer_stays_until_it_is_triggered)
{
    DO("take q");
    DO("set a after=0 queue=q attempts=1");
    EXPECT("retry a result=1", "a failed");
    EXPECT("pass 1d", "");
    EXPECT("get a state run", "failed retry from 0 to 0 with 1");
    EXPECT("shift a 1", "invalid_params name");
    EXPECT("trigger a", "a #2 due 86400 last; a attempt 1");
    DO("ack a");
    EXPECT("get a", "not_found name");
}

TEST(a_repeating_timer_goes_on_after_a_failure)
{
    DO("take q");
    DO("set a every=10 queue=q attempts=1");
    DO("pass 10");
    EXPECT("retry a", "a failed");
    EXPECT("pass 10", "a #2 due 20; a attempt 1");
}

TEST_EACH(what_comes_due_during_a_job_follows_missed, 3)
{
    DO("take q");
    DO(test_format("set a every=5 queue=q grace=1s missed=%s", missed_words[_i]));
    EXPECT("pass 20", "a #1 due 5; a attempt 1");
    EXPECT("restart a", "busy");
    EXPECT("shift a 1", "busy");
    EXPECT("trigger a", "busy");
    EXPECT("ack a",
           ((const char *[]){"a #4 due 20 count 3; a attempt 1", "a #2 due 10; a attempt 1",
                             "a #4 due 20 skipped 2; a attempt 1"})[_i]);
}

TEST(a_stopped_timers_job_is_not_assigned)
{
    DO("set g/a after=0 queue=q");
    EXPECT("pause g/a", "g/a paused");
    DO("group.pause g");
    EXPECT("take q", "");
    EXPECT("resume g/a", "");
    EXPECT("group.resume g", "g/a resumed; count 1; g/a attempt 1");
}

TEST(cancelling_withdraws_a_job_that_is_not_assigned)
{
    DO("set a after=0 queue=q");
    DO("cancel a");
    EXPECT("take q", "");
}

static const char *const endings[] = {"ack a", "retry a", "release a", "pass 30", "close 1"};

TEST_EACH(a_replaced_timers_job_holds_the_name_until_it_ends, COUNT_OF(endings))
{
    DO("take q as=1");
    DO("set a after=0 queue=q");
    DO("take other");
    DO("set a after=0 queue=other");
    EXPECT("set a after=0 queue=other", "a replaced; a #1 due 0 last");
    EXPECT(endings[_i], "a attempt 1");
    DO("ack a");
    EXPECT("pass 1h", "");
}

TEST(a_job_outlives_its_timers_clock)
{
    DO("take q");
    DO("clock.create game");
    DO("set a after=0 queue=q clock=game");
    DO("clock.delete game");
    DO("down 1");
    EXPECT("queue.get q", "0 waiting, 1 assigned, 0 failed, 0 workers");
    EXPECT("ack a", "");
    EXPECT("queue.get q", "");
}

TEST(a_congested_worker_is_passed_over)
{
    DO("take q prefetch=9 as=1");
    DO("take q as=2");
    owner_set_congested(driver.owners[1], true);
    DO("set a after=1 queue=q");
    DO("set b after=2 queue=q");
    EXPECT("pass 2", "a #1 due 1 last; a attempt 1 to 2; b #1 due 2 last");
    owner_set_congested(driver.owners[1], false);
    EXPECT("run", "b attempt 1 to 1");
}

TEST(an_assignment_outlives_a_restart_with_a_fresh_lease)
{
    DO("take q prefetch=2");
    DO("set a after=0 queue=q");
    DO("set b after=0 queue=q attempts=1");
    DO("down 1h");
    EXPECT("take q as=1", "");
    EXPECT("ack a", "");
    EXPECT("pass 29.999999999", "");
    EXPECT("pass 0.000000001", "b attempt 1 to 1");
}

TEST(backoff_failure_and_order_outlive_a_reboot)
{
    DO("take q prefetch=2");
    DO("set slow after=0 queue=q");
    DO("set bad after=0 queue=q attempts=1");
    DO("take q prefetch=0");
    DO("retry slow after=10");
    DO("retry bad result=1");
    DO("set first after=0 queue=q");
    DO("set second after=0 queue=q");
    DO("reboot 1h");
    EXPECT("get bad state run", "failed retry from 0 to 0 with 1");
    EXPECT("take q prefetch=9", "first attempt 1; second attempt 1");
    EXPECT("pass 9", "");
    EXPECT("pass 1", "slow attempt 2");
}
