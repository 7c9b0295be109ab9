/* The order in which jobs go out, and the limits that hold them. */
#include "tests/unit/core/driver/script.h"

static void set_jobs(const char *names, const char *terms)
{
    for (; *names; names++)
        DO(test_format("set %c after=0 queue=q lease=1d %s", *names, terms));
}

TEST(jobs_go_by_priority_then_keys_take_turns_then_by_age)
{
    set_jobs("abc", "key=big");
    set_jobs("de", "");
    set_jobs("f", "key=small");
    set_jobs("u", "priority=-1");
    set_jobs("z", "priority=1 key=small");
    EXPECT("take q prefetch=9", "u attempt 1; a attempt 1; f attempt 1; d attempt 1; b attempt 1; "
                                "e attempt 1; c attempt 1; z attempt 1");
}

TEST(a_key_at_its_limit_holds_up_no_other_and_no_job_without_one)
{
    DO("queue.set q each=1");
    set_jobs("ab", "key=k");
    set_jobs("cd", "");
    EXPECT("take q prefetch=9", "a attempt 1; c attempt 1; d attempt 1");
    EXPECT("get b held", "key");
    EXPECT("queue.set q each=2", "b attempt 1");
}

TEST(commands_with_one_lock_run_one_at_a_time_by_default)
{
    DO("take run prefetch=9");
    DO("set a after=0 queue=run key=k");
    EXPECT("set b after=0 queue=run key=k", "b created; b #1 due 0 last");
    EXPECT("edit a key=other", "a updated");
    DO("down 1s");
    EXPECT("take run prefetch=9", "");
    EXPECT("ack a", "b attempt 1");
}

TEST_EACH(a_slot_is_held_through_a_fault_and_never_leaks, 8)
{
    static const char *const faults[] = {"down 1s", "cancel a", "set a after=9d", "pause a"};
    DO(_i % 2 ? "queue.set q concurrency=1" : "queue.set q each=1");
    set_jobs("ab", "key=k attempts=1");
    EXPECT("take q prefetch=9", "a attempt 1");
    DO(faults[_i / 2]);
    EXPECT("take q prefetch=9", "");
    ck_assert_ptr_nonnull(strstr(script_run("fail a"), "b attempt 1"));
}

TEST_EACH(the_command_of_a_forgotten_timer_keeps_its_slot_through_a_restart, 4)
{
    DO(_i % 2 ? "queue.set q concurrency=1" : "queue.set q each=1");
    set_jobs("a", "key=k lifetime=memory payload=1");
    set_jobs("b", "key=k");
    DO("take q confirm");
    DO("touch a");
    DO("save");
    DO("down 1s crash");
    EXPECT("get a", "not_found name");
    EXPECT("take q prefetch=9", "");
    ck_assert_ptr_nonnull(strstr(script_run(_i / 2 ? "ack a" : "pass 1d"), "b attempt 1"));
    DO("ack b");
    DO("down 0");
    ck_assert_uint_eq(driver.space->withdrawn.count, 0);
}

TEST(a_slot_is_not_saved_beyond_its_run)
{
    DO("take run confirm");
    DO("set a after=0 queue=run key=k lifetime=memory");
    DO("touch a");
    DO("save");
    DO("ack a");
    DO("down 0");
    EXPECT("queue.get run", "");
}

TEST(a_lower_limit_takes_effect_as_jobs_end)
{
    set_jobs("abc", "");
    DO("queue.set q concurrency=2");
    EXPECT("take q prefetch=9", "a attempt 1; b attempt 1");
    DO("queue.set q concurrency=1");
    EXPECT("ack a", "");
    EXPECT("get c held", "concurrency");
    EXPECT("ack b", "c attempt 1");
}

TEST(a_rate_is_a_token_bucket_that_a_restart_does_not_fill)
{
    set_jobs("abcdef", "");
    DO("queue.set q rate=2 per=1m burst=3");
    EXPECT("take q prefetch=9", "a attempt 1; b attempt 1; c attempt 1");
    DO("down 10s");
    EXPECT("take q prefetch=9", "");
    EXPECT("get d held", "rate");
    EXPECT("pass 19s", "");
    EXPECT("pass 1s", "d attempt 1");
    EXPECT("queue.set q rate=1 per=10s", "");
    EXPECT("pass 10s", "e attempt 1");
    EXPECT("queue.set q", "f attempt 1");
}

TEST(a_paused_queue_lets_timers_fire_and_can_resume_by_itself)
{
    DO("queue.pause q for=1h");
    DO("reboot 10m");
    EXPECT("queue.get q", "0 waiting, 0 assigned, 0 failed, 0 workers");
    DO("take q");
    EXPECT("set a after=0 queue=q", "a created; a #1 due 600 last");
    EXPECT("get a held", "paused");
    EXPECT("pass 49m", "");
    EXPECT("pass 1m", "a attempt 1");
    DO("ack a");
    DO("down 0");
    EXPECT("queue.get q", "");
}

TEST(a_setting_that_makes_no_sense_changes_nothing)
{
    EXPECT("queue.set q burst=3", "invalid_params burst");
    EXPECT("queue.get q", "");
    EXPECT("set a rest=1m queue=q overlap=2", "invalid_params overlap");
    EXPECT("set a every=1m max-wait=1h", "invalid_params max_wait");
}

TEST(a_job_with_runs_on_waits_for_its_worker_and_holds_up_no_other)
{
    DO("take q prefetch=9");
    set_jobs("a", "runs-on=db");
    set_jobs("b", "runs-on=h2");
    EXPECT("set c after=0 queue=q", "c created; c #1 due 0 last; c attempt 1");
    EXPECT("take q as=1 prefetch=9 label=db host=h2", "a attempt 1 to 1; b attempt 1 to 1");
}

TEST(a_key_has_one_turn_however_many_labels_its_jobs_have)
{
    set_jobs("a", "key=big runs-on=db");
    set_jobs("b", "key=big");
    set_jobs("c", "key=big runs-on=h2");
    set_jobs("d", "key=big runs-on=db");
    set_jobs("xy", "key=small");
    EXPECT("take q prefetch=9 label=db host=h2",
           "a attempt 1; x attempt 1; b attempt 1; y attempt 1; c attempt 1; d attempt 1");
}

TEST(a_key_that_one_host_serves_keeps_its_turn_on_another)
{
    set_jobs("a", "key=k runs-on=db");
    set_jobs("b", "key=other runs-on=db");
    set_jobs("c", "key=k runs-on=web");
    EXPECT("take q as=1 label=web", "c attempt 1 to 1");
    EXPECT("take q label=db", "a attempt 1");
}

TEST_EACH(an_edit_costs_a_key_no_turn, 3)
{
    static const char *const edits[] = {"edit a payload=1", "edit a lease=1h", "edit a runs-on=db"};
    set_jobs("a", "key=first");
    set_jobs("b", "key=second");
    DO(edits[_i]);
    EXPECT("take q label=db", "a attempt 1");
}

TEST(a_silent_worker_gets_the_jobs_that_no_responsive_one_could_take)
{
    DO("take q prefetch=9 label=db");
    DO("set a after=0 queue=q runs-on=db lease=1m backoff=0");
    DO("take q as=1");
    EXPECT("pass 1m", "a attempt 2");
    set_jobs("bc", "as=1");
    EXPECT("take q as=2 label=db prefetch=9", "c attempt 1 to 2");
    EXPECT("pass 1m", "a attempt 3 to 2");
    EXPECT("close 2", "a attempt 4");
}

TEST(overlap_lets_several_jobs_run_and_the_timer_ends_with_the_last)
{
    DO("take q prefetch=9");
    DO("set a every=1m times=4 queue=q overlap=3 history=9 lease=1d retain=1h backoff=1h");
    EXPECT("pass 4m",
           "a #1 due 60; a attempt 1; a #2 due 120; a attempt 1; a #3 due 180; a attempt 1");
    DO("down 0");
    DO("take q prefetch=9");
    EXPECT("retry a seq=1", "");
    EXPECT("ack a seq=3", "a #4 due 240 last; a attempt 1");
    DO("ack a seq=4");
    DO("ack a seq=2");
    EXPECT("get a state", "waiting");
    EXPECT("hasten a", "a updated; a attempt 2");
    DO("ack a seq=1");
    EXPECT("get a state runs", "done 1.2:ok,2.1:ok,4.1:ok,3.1:ok,1.1:retry");
}

TEST(overlaps_follow_a_pause_an_abort_and_a_replace)
{
    DO("take q prefetch=9");
    DO("set a every=1m queue=q overlap=3 lease=1d history=9");
    DO("pass 3m");
    DO("pause a");
    EXPECT("release a seq=1", "");
    EXPECT("resume a", "a resumed; a attempt 1");
    DO("release a seq=1 after=1h");
    EXPECT("set a after=0 queue=q overlap=2 history=9", "a replaced; a #1 due 180 last");
    EXPECT("abort a", "");
    EXPECT("ack a seq=2", "a attempt 1");
    EXPECT("get a runs", "2.1:aborted");
}

TEST(throttle_keeps_a_timer_until_its_job_begins)
{
    const char *const set = "set a after=1m queue=q if=throttle lease=1h";
    DO(set);
    EXPECT(set, "kept");
    DO("pass 1m");
    EXPECT(set, "kept");
    DO("take q");
    EXPECT(set, "a replaced");
    EXPECT(set, "kept");
    DO("ack a");
    EXPECT("pass 1m", "a #1 due 120 last; a attempt 1");
}

TEST(max_wait_bounds_a_debounce_through_a_restart)
{
    for (int i = 0; i < 4; i++) {
        DO("set a after=30s max-wait=70s");
        EXPECT(i < 3 ? "down 20s" : "pass 9s", "");
    }
    EXPECT("pass 1s", "a #1 due 70 last");
    DO("set a after=30s max-wait=70s");
    EXPECT("get a remaining", "30");
}

TEST(an_answer_with_no_touch_begins_a_job_that_may_be_overlapped)
{
    DO("take q confirm");
    DO("set a every=1m queue=q overlap=2 backoff=1h");
    DO("pass 1m");
    DO("retry a");
    EXPECT("pass 1m", "a #2 due 120; a attempt 1");
}
