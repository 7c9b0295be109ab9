/* Which attempts count: those that a worker confirms, and those that are lost. */
#include "daemon/core/requests/answer.h"
#include "tests/unit/core/driver/script.h"

#define CONFIRMING "take q confirm host=h1"

TEST_EACH(an_attempt_that_never_began_goes_back_and_uses_none, 3)
{
    static const char *const losses[] = {"run", "close 0", "down 0"};
    DO(CONFIRMING);
    EXPECT("set a after=0 queue=q attempts=1 alerts=r", "a created; a #1 due 0 last; a attempt 1");
    DO(losses[_i]);
    const bool is_back = strstr(script_run("take q as=1"), "a attempt 1 to 1");
    ck_assert(is_back || strstr(script_run("pass 5s"), "a attempt 1 to 1"));
    EXPECT("get a runs", "");
}

TEST_EACH(an_attempt_that_began_and_was_lost_is_a_failed_run, 3)
{
    static const char *const losses[][2] = {
        {"run", "lease_expired"}, {"close 0", "worker_lost"}, {"reboot 1m", "worker_lost"}};
    DO(CONFIRMING);
    DO("set a after=0 queue=q attempts=1");
    DO("touch a");
    DO(losses[_i][0]);
    DO("pass 30s");
    EXPECT("get a state runs host", test_format("failed 1.1:%s h1", losses[_i][1]));
}

TEST(a_confirmed_attempt_starts_with_its_first_touch)
{
    DO("verbose");
    DO(CONFIRMING);
    DO("set a after=0 queue=q retain=1h");
    DO("pass 1s");
    EXPECT("touch a", "a started");
    EXPECT("touch a", "");
    DO("pass 20s");
    DO("ack a ran=5s");
    EXPECT("get a run", "ok from 1 to 6");
}

TEST(after_a_restart_the_loss_of_the_worker_is_noticed_at_once)
{
    DO(CONFIRMING);
    DO("set a after=0 queue=q attempts=1");
    DO("touch a");
    DO("down 1s");
    DO(CONFIRMING);
    DO("touch a");
    EXPECT("close 0", "a failed");
}

TEST(without_confirm_an_unanswered_job_leaves_an_interrupted_run)
{
    DO("take q");
    DO("set a after=0 queue=q attempts=1 history=5 retain=1h");
    DO("reboot 1m");
    DO("take q");
    EXPECT("pass 30s", "a attempt 1");
    DO("ack a");
    EXPECT("get a runs", "1.1:ok,1.1:interrupted");
}

TEST(the_daemons_own_stall_does_not_count_against_a_lease)
{
    DO("take q");
    DO("set a after=0 queue=q attempts=1");
    DO("pass 10s");
    EXPECT("freeze 32s", "");
    EXPECT("pass 19s", "");
    EXPECT("pass 1s", "a failed");
}

TEST_EACH(the_run_of_a_cancelled_or_replaced_timer_is_reported, 2)
{
    DO("take q");
    DO("set a after=0 queue=q alerts=r");
    if (_i == 0)
        EXPECT("cancel a* totals", "a cancelled; count 1 skipped 0 running 1");
    else
        DO("set a after=1h");
    DO("down 0");
    EXPECT("retry a", "report created; report #1 due 0 last");
}

TEST(a_result_that_is_too_large_is_dropped_and_the_answer_counts)
{
    static char result[LIMIT_RESULT_BYTES + 1];
    struct fault fault;
    DO("take q");
    DO("set a after=0 queue=q retain=1h");
    struct job *job = timer_job(table_find(&driver.space->timers, TEXT("a")));
    ck_assert(answer_ack(job, (struct work_done){.result = {result, sizeof result}}, &fault));
    driver_take_events();
    EXPECT("get a state run", "done ok from 0 to 0 dropped");
}

TEST(a_retry_runs_a_repeating_timers_given_up_job_again)
{
    DO("take q");
    DO("set a every=1h queue=q attempts=1 history=5");
    DO("set b after=0 queue=other");
    DO("pass 1h");
    DO("fail a");
    DO("reboot 1m");
    DO("take q");
    EXPECT("hasten * queue=other", "count 0");
    EXPECT("hasten * queue=q state=running", "a updated; count 1; a attempt 1");
    DO("ack a");
    EXPECT("get a runs remaining", "1.1:ok,1.1:failed 3540");
    EXPECT("hasten a", "");
    EXPECT("cancel * state=waiting", "b cancelled; count 1");
}
