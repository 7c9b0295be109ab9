/* Edits and dry runs. */
#include "daemon/core/requests/tick.h"
#include "daemon/core/state/jobs/queue.h"
#include "tests/unit/core/driver/script.h"

TEST(an_edit_keeps_the_id_the_deadline_and_the_pause)
{
    DO("set a every=10");
    DO("pass 14");
    DO("pause a");
    EXPECT("edit a payload=1 priority=3 jitter=1 queue=q retain=5", "a updated");
    DO("down 100");
    EXPECT("get a id seq state remaining", "1 1 paused 6");
    DO("resume a");
    EXPECT("pass 6", "a #2 due 120 with 1");
}

TEST(a_payload_can_shrink_grow_and_go)
{
    DO("set a after=1 payload=123 queue=q");
    DO("set a payload=4 if=update");
    DO("down 0");
    DO("set a payload=56789 if=update");
    DO("set b after=2 payload=123");
    DO("shift b 0");
    DO("edit b payload=-");
    DO("down 0");
    EXPECT("pass 2", "a #1 due 1 last with 56789; b #1 due 2 last");
}

TEST(a_new_period_counts_from_the_last_occurrence)
{
    DO("set a every=10");
    DO("set b after=30 every=10");
    DO("pass 4");
    DO("edit a every=20");
    DO("edit b every=20");
    EXPECT("get a remaining", "16");
    EXPECT("get b remaining", "26");
}

TEST(a_new_schedule_counts_from_now_on_the_clock_that_it_needs)
{
    DO("clock.create game");
    DO("set a after=1h clock=game");
    DO("pass 10");
    DO("edit a after=1h");
    EXPECT("get a remaining", "3590");
    DO("edit a after=2h");
    EXPECT("get a remaining clock", "7200 game");
    DO("edit a cron=@hourly tz=UTC");
    EXPECT("get a remaining clock", "3590 realtime");
    EXPECT("clock.delete game", "count 0");
    DO("edit a after=5");
    DO("down 0");
    EXPECT("get a remaining clock", "5 boottime");
}

TEST(a_job_in_progress_stays_and_holds_its_queue)
{
    DO("take q");
    DO("set a after=0 every=10 queue=q");
    EXPECT("edit a queue=other", "busy queue");
    EXPECT("edit a queue=-", "busy queue");
    DO("edit a attempts=1 after=3");
    EXPECT("retry a", "a failed");
    DO("edit a queue=other");
    EXPECT("get a runs", "1.1:retry");
    EXPECT("pass 3", "a #2 due 3");
    EXPECT("take other", "a attempt 1");
}

TEST(runs_are_cut_to_a_new_history_and_go_with_the_queue)
{
    DO("take q");
    DO("set a every=1 queue=q history=9");
    for (int job = 0; job < 4; job++) {
        DO("pass 1");
        DO("ack a");
    }
    DO("save");
    driver.core->memory.limit_each = 1;
    DO("edit a history=3");
    DO("down 0");
    EXPECT("get a runs", "4.1:ok,3.1:ok,2.1:ok");
    DO("edit a queue=-");
    DO("edit a queue=q history=3");
    DO("down 0");
    EXPECT("get a runs", "");
}

TEST(ensure_applies_a_history_only_if_it_is_given)
{
    DO("set a every=9 queue=q history=2");
    EXPECT("set a every=9 queue=q if=ensure", "kept");
    EXPECT("set a every=9 queue=q history=5 if=ensure", "kept; a updated");
    EXPECT("set a every=8 queue=q if=ensure", "a replaced");
    ck_assert_uint_eq(timer_spec_of(table_find(&driver.space->timers, TEXT("a"))).job.history, 5);
}

TEST(an_edit_that_leaves_no_occurrence_is_refused)
{
    DO("set a at=+10 every=10");
    DO("pass 25");
    EXPECT("edit a times=2", "invalid_params times");
    EXPECT("edit a until=+29", "invalid_params until");
    DO("edit a until=+30");
    EXPECT("pass 5", "a #3 due 30 last");
}

TEST(an_ended_timer_goes_on_only_if_it_gains_occurrences)
{
    DO("take q");
    DO("set done every=1 times=1 retain=100");
    DO("set failed after=0 queue=q attempts=1");
    DO("retry failed");
    DO("pass 11");
    DO("edit done payload=1 retain=50");
    DO("edit failed queue=other");
    EXPECT("get done state", "done");
    EXPECT("queue.get other", "0 waiting, 0 assigned, 1 failed, 0 workers");
    ck_assert_int_eq(driver_time_to_wake(), 40 * SECOND);
    DO("edit done times=2");
    DO("edit failed after=2");
    EXPECT("pass 2", "done #2 due 12 last with 1; failed #2 due 13 last");
}

TEST(an_ended_timer_goes_with_what_kept_it)
{
    DO("take q");
    DO("set done after=0 retain=100");
    DO("set failed after=0 queue=q attempts=1");
    DO("retry failed");
    DO("edit done retain=0");
    DO("edit failed queue=-");
    ck_assert_uint_eq(driver.space->timers.count, 0);
}

TEST(an_edited_timer_still_goes_with_its_connection)
{
    DO("set a after=9 lifetime=connection as=1");
    DO("edit a payload=1");
    EXPECT("close 1", "a cancelled");
}

TEST(a_dry_run_gives_the_outcome_and_changes_nothing)
{
    DO("set a every=10 queue=q");
    DO("pass 4");
    DO("save");
    const uint64_t used = driver.space->quota.used;
    EXPECT("set g/b after=5 queue=new dry", "would be created, due in 5");
    EXPECT("set a after=5 dry", "would be replaced, due in 5");
    EXPECT("set a every=20 if=update dry", "would be updated, due in 16");
    EXPECT("set a every=10 queue=q history=2 if=ensure dry", "would be kept, due in 6");
    EXPECT("set a every=10 if=error dry", "exists name");
    EXPECT("edit a cron=@daily queue=- dry", "");
    ck_assert(driver.space->quota.used == used && driver.core->unsaved.count == 0);
    driver.core->memory.limit_each = used;
    EXPECT("set b after=5 dry", "limit");
    EXPECT("pass 6", "a #1 due 10");
}

TEST(an_edit_during_a_tick_leaves_the_timer_in_that_tick)
{
    DO("clock.create game manual");
    DO("set a every=1 clock=game");
    struct tick tick;
    struct fault fault;
    ck_assert(tick_begin(&tick, table_find(&driver.space->clocks, TEXT("game")),
                         (struct fine_nanos){SECOND, 0}, NO_FRAME, &fault) &&
              tick_step(&tick));
    DO("edit a payload=1");
    while (tick_step(&tick))
        driver_take_events();
    ck_assert_uint_eq(tick.fired, 1);
}

TEST(a_timer_that_has_lost_its_period_restarts_with_its_after)
{
    DO("set a after=5 every=60");
    DO("pass 10");
    /* That is NO_PERIOD. */
    DO("edit a every=-0.000000001");
    DO("restart a");
    EXPECT("pass 5", "a #2 due 15 last");
}
