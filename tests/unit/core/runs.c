/* Histories, and what a user or a worker can do about a job. */
#include "daemon/core/requests/record.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/script.h"

/* Each of `count` jobs of "a", a second apart, is acknowledged with its number. */
static void run_jobs(int first, int count)
{
    for (int job = first; job < first + count; job++) {
        DO("pass 1");
        DO(test_format("ack a result=%d", job));
    }
}

static void fill_namespace(void)
{
    driver.core->memory.limit_each = driver.space->quota.used;
}

TEST(a_history_keeps_the_latest_runs_through_restarts)
{
    DO("take q");
    DO("set a every=1 queue=q history=3");
    run_jobs(1, 2);
    DO("save");
    run_jobs(3, 2);
    DO("down 0");
    EXPECT("get a runs", "4.1:ok=4,3.1:ok=3,2.1:ok=2");
    DO("take q");
    run_jobs(5, 1);
    DO("down 0");
    EXPECT("get a runs", "5.1:ok=5,4.1:ok=4,3.1:ok=3");
}

TEST(failures_count_until_a_success)
{
    DO("take q");
    DO("set a every=10 queue=q backoff=0");
    DO("pass 10");
    DO("retry a");
    DO("fail a");
    DO("down 0");
    EXPECT("get a failures ok runs", "2 never 1.2:failed");
    DO("take q");
    DO("pass 11");
    DO("ack a");
    EXPECT("get a failures ok", "0 21");
}

TEST(runs_outlast_a_replace_and_go_with_the_name)
{
    DO("take q");
    DO("set a every=1 queue=q history=5");
    run_jobs(1, 4);
    DO("save");
    DO("set a every=1 queue=other history=2");
    DO("down 0");
    EXPECT("get a runs ok", "4.1:ok=4,3.1:ok=3 4");
    DO("cancel a");
    DO("set a every=1 queue=q history=5");
    EXPECT("get a runs ok", " never");
}

TEST(with_no_history_a_new_timer_inherits_the_counts_but_no_run)
{
    DO("take q");
    DO("set a every=1 queue=q backoff=0");
    run_jobs(1, 1);
    DO("pass 1");
    DO("retry a");
    DO("set a every=9 queue=q");
    DO("retry a");
    DO("down 0");
    DO("set a every=9 queue=q");
    EXPECT("get a runs failures ok", " 2 1");
}

TEST(the_run_of_a_replaced_timer_joins_the_new_history)
{
    DO("verbose");
    DO("take q");
    DO("set a every=1 queue=q history=5");
    run_jobs(1, 2);
    DO("pass 1");
    DO("save");
    EXPECT("set a every=9 queue=q history=5", "a replaced; a revoked replaced");
    DO("down 0");
    EXPECT("retry a", "a ended retry final");
    DO("down 0");
    EXPECT("get a runs failures", "3.1:retry,2.1:ok=2,1.1:ok=1 1");
}

TEST(runs_that_change_while_they_are_being_saved_are_saved_right)
{
    DO("take q");
    DO("set a every=1 queue=q history=3");
    run_jobs(1, 3);
    struct record record;
    ck_assert(record_take(&driver.core->unsaved, &record) && record.kind == RECORD_TIMER);
    run_jobs(4, 1);
    ck_assert(record_take(&driver.core->unsaved, &record) && record.kind == RECORD_TIMER);
    ck_assert(!record.timer.spec_changed && record.timer.last_run_changed);
    for (uint64_t seq = 2; seq <= 3; seq++) {
        ck_assert(record_take(&driver.core->unsaved, &record) && record.kind == RECORD_RUN);
        ck_assert_uint_eq(record.run.run.seq, seq);
    }
    ck_assert(!record_take(&driver.core->unsaved, &record));
    /* The driver's disk has seen none of this. */
    DO("cancel a");
    ck_assert(record_take(&driver.core->unsaved, &record));
}

TEST(at_the_limit_old_runs_give_way_or_else_the_result)
{
    DO("take q");
    DO("set a every=1 queue=q history=100");
    run_jobs(1, 3);
    fill_namespace();
    run_jobs(4, 1);
    EXPECT("get a runs", "4.1:ok=4,3.1:ok=3,2.1:ok=2");
    DO("pass 1");
    DO(test_format("ack a result=1%0600d", 0));
    EXPECT("get a run runs", "ok from 5 to 5 dropped 5.1:ok,4.1:ok=4,3.1:ok=3");
    ck_assert_uint_le(driver.space->quota.used, driver.core->memory.limit_each);
}

TEST(a_full_namespace_takes_workers_and_whatever_frees_memory)
{
    DO("set a after=0 queue=q");
    DO("set b every=9 payload=123456789");
    fill_namespace();
    EXPECT("take q", "a attempt 1");
    EXPECT("touch a progress=1", "progress dropped");
    EXPECT("set c after=9", "limit");
    EXPECT("edit b payload=1", "b updated");
    EXPECT("set b after=9", "b replaced");
    DO("ack a");
    EXPECT("set c after=9", "c created");
}

TEST(a_job_tells_its_start_its_progress_and_its_end)
{
    DO("verbose");
    DO("take q");
    EXPECT("set a after=0 queue=q lease=5 attempts=2 backoff=1",
           "a created; a #1 due 0 last; a attempt 1; a started");
    EXPECT("touch a progress=7", "a progress 7");
    EXPECT("pass 5", "a revoked lease_expired; a ended lease_expired");
    EXPECT("pass 1", "a attempt 2; a started");
    EXPECT("cancel a", "a cancelled; a revoked cancelled");
    EXPECT("ack a", "a ended ok final");
}

TEST_EACH(an_aborted_job_ends_with_any_answer_or_none, 6)
{
    static const char *const endings[] = {"ack a",     "retry a", "fail a",
                                          "release a", "close 0", "pass 1"};
    DO("verbose");
    DO("take q");
    DO("set a after=0 every=1h queue=q alerts=r lease=10");
    EXPECT("abort a", "a revoked aborted");
    EXPECT("abort a", "");
    DO("pass 9");
    EXPECT("touch a", "");
    EXPECT(endings[_i], _i < 4 ? "a ended aborted final; a failed"
                               : "a ended aborted final unanswered; a failed");
    EXPECT("get a state runs", "running 1.1:aborted");
    EXPECT("abort a", "count 0");
}

TEST(an_abort_outlasts_a_restart_and_reaches_the_worker_that_comes_back)
{
    DO("verbose");
    DO("take q");
    DO("set a after=0 queue=q");
    DO("abort a");
    DO("down 1");
    EXPECT("touch a", "a revoked aborted");
    EXPECT("pass 30", "a ended aborted final unanswered; a failed");
}

TEST(an_abort_ends_a_waiting_job_at_once_and_reaches_a_cancelled_one)
{
    DO("verbose");
    DO("set a after=0 queue=q");
    DO("pass 3");
    EXPECT("abort a", "a ended aborted final; a failed");
    EXPECT("get a state run", "failed aborted from 3 to 3");
    DO("take q");
    DO("trigger a");
    DO("cancel a");
    EXPECT("abort a", "a revoked aborted");
    DO("ack a");
    EXPECT("abort a", "not_found name");
}

TEST(a_retry_ends_a_backoff_or_starts_a_failed_job_again)
{
    DO("take q");
    DO("set g/a after=0 queue=q attempts=2 backoff=1h");
    DO("set g/idle after=1d queue=q");
    DO("retry g/a");
    EXPECT("hasten g/*", "g/a updated; count 1; g/a attempt 2");
    EXPECT("retry g/a", "g/a failed");
    driver.core->unsaved.is_failing = true;
    EXPECT("hasten g/*", "store_unavailable");
    EXPECT("hasten g/a", "store_unavailable");
    driver.core->unsaved.is_failing = false;
    EXPECT("hasten g/a", "g/a updated; g/a attempt 1");
    EXPECT("get g/a seq", "1");
}

TEST(a_job_released_for_later_uses_no_attempt)
{
    DO("take q");
    DO("set a after=0 queue=q attempts=1 retry-jitter=1h");
    EXPECT("release a after=5", "");
    EXPECT("pass 5", "a attempt 1");
    EXPECT("get a runs", "");
}

TEST(retry_jitter_spreads_retries_within_its_bound)
{
    nanos least = NEVER;
    nanos most = 0;
    DO("take q");
    DO("set a after=0 queue=q attempts=0 retry-jitter=10 lease=1h");
    for (int round = 0; round < 100; round++) {
        DO("retry a after=5");
        least = nanos_min(least, driver_time_to_wake());
        most = nanos_max(most, driver_time_to_wake());
        DO("pass 15");
    }
    ck_assert(least >= 5 * SECOND && least < 7 * SECOND);
    ck_assert(most < 15 * SECOND && most > 13 * SECOND);
}

TEST(a_silent_worker_is_passed_over_while_there_is_another)
{
    DO("take q as=1");
    DO("set a after=0 queue=q lease=1 backoff=0");
    DO("take q as=2");
    EXPECT("set b after=0 queue=q lease=1h", "b created; b #1 due 0 last; b attempt 1 to 2");
    EXPECT("pass 1", "");
    EXPECT("ack b as=2", "a attempt 2 to 2");
    DO("set c after=0 queue=q lease=1h");
    EXPECT("queue.get none as=1", "c attempt 1 to 1");
}

TEST_EACH(a_silent_worker_is_better_than_none, 3)
{
    static const char *const partings[] = {"take q prefetch=0 as=2", "close 2", "pass 9"};
    DO("take q as=1");
    DO("set a after=0 queue=q lease=1 backoff=0");
    DO("take q as=2");
    DO("set b after=0 queue=q lease=10 backoff=1h");
    EXPECT("pass 1", "");
    EXPECT(partings[_i], "a attempt 2 to 1");
}

TEST(a_lost_link_leaves_the_lease_standing)
{
    DO("take q as=1");
    DO("set a after=0 queue=q lease=10");
    driver.owners[1]->keeps_leases = true;
    DO("close 1");
    EXPECT("queue.get q", "0 waiting, 1 assigned, 0 failed, 0 workers");
    DO("pass 10");
    EXPECT("get a runs", "1.1:lease_expired");
}

TEST(a_queue_knows_how_long_its_oldest_job_has_waited)
{
    DO("set a after=1 queue=q");
    DO("set b after=3 queue=q");
    const struct queue *queue = table_find(&driver.space->queues, TEXT("q"));
    ck_assert_int_eq(job_next_wait(queue), 0);
    DO("pass 10");
    ck_assert_int_eq(job_next_wait(queue), 9 * SECOND);
    DO("pause a");
    ck_assert_int_eq(job_next_wait(queue), 7 * SECOND);
}
