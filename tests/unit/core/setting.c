/* Setting a timer, setting it again, and what can be done to one. */
#include "tests/unit/core/driver/script.h"

TEST(a_timer_fires_on_time_and_never_early)
{
    EXPECT("set tea after=3m payload=7", "tea created");
    EXPECT("pass 179.999999999", "");
    EXPECT("get tea state remaining elapsed", "running 0.000000001 179.999999999");
    EXPECT("pass 0.000000001", "tea #1 due 180 last with 7");
    EXPECT("get tea", "not_found name");
    ck_assert(driver_time_to_wake() == NEVER);
}

TEST(only_the_last_of_times_is_last)
{
    DO("set a after=3 every=1 times=5");
    EXPECT("pass 1m", "a #1 due 3; a #2 due 4; a #3 due 5; a #4 due 6; a #5 due 7 last");
}

TEST(until_includes_its_own_instant)
{
    DO("set a at=+1 every=2 until=+5");
    EXPECT("pass 1m", "a #1 due 1; a #2 due 3; a #3 due 5 last");
}

TEST(ties_go_by_priority_and_then_by_id)
{
    DO("set d after=1 priority=127");
    DO("set b after=1");
    DO("set c after=1");
    DO("set a after=1 priority=-128");
    DO("set early after=0.5 priority=127");
    EXPECT("stall 2", "early #1 due 0.5 last; a #1 due 1 last; b #1 due 1 last; "
                      "c #1 due 1 last; d #1 due 1 last");
}

TEST(a_one_shot_can_be_set_again_from_each_firing)
{
    for (int i = 1; i <= 10; i++) {
        EXPECT("set a after=1", "a created");
        EXPECT("pass 1", test_format("a #1 due %d last", i));
    }
}

TEST(set_cancel_and_set_fires_only_the_new_timer)
{
    DO("set a after=0 payload=1 busy");
    EXPECT("cancel a busy", "a cancelled");
    DO("set a after=0 payload=2 busy");
    EXPECT("get a id", "2; a #1 due 0 last with 2");
}

TEST(a_timer_set_after_a_stall_waits_its_whole_time)
{
    DO("stall 10 busy");
    DO("set a after=1");
    EXPECT("pass 0.999999999", "");
    EXPECT("pass 1", "a #1 due 11 last");
}

TEST(replace_starts_again_with_a_new_id)
{
    DO("set a after=10");
    DO("pass 9");
    EXPECT("set a after=10", "a replaced");
    EXPECT("cancel a id=1", "not_found id");
    EXPECT("get a id", "2");
    EXPECT("pass 1m", "a #1 due 19 last");
}

TEST(keep_and_error_change_nothing)
{
    EXPECT("set a after=10 if=keep", "a created");
    EXPECT("set a after=1 if=keep", "kept");
    EXPECT("set a after=1 if=error", "exists name");
    EXPECT("pass 1m", "a #1 due 10 last");
}

TEST(update_keeps_the_id_and_the_time_waited)
{
    DO("set a every=10");
    DO("pass 4");
    EXPECT("set a every=6 if=update", "a updated");
    EXPECT("get a id elapsed", "1 4");
    EXPECT("pass 9", "a #1 due 6; a #2 due 12");
    EXPECT("set a every=0.5 payload=1 if=update", "a updated; a #3 due 13 with 1");
    EXPECT("pass 0.5", "a #4 due 13.5 with 1");
}

TEST(update_leaves_a_first_delay_alone)
{
    DO("set a after=10 every=100");
    DO("set a every=1 if=update");
    EXPECT("pass 11", "a #1 due 10; a #2 due 11");
}

TEST(update_of_a_one_shot_takes_only_a_payload)
{
    DO("set a after=10");
    EXPECT("set a every=1 payload=1 if=update", "invalid_params every");
    EXPECT("set a payload=2 if=update", "a updated");
    EXPECT("get a first", "10");
    EXPECT("pass 10", "a #1 due 10 last with 2");
}

TEST(update_past_until_expires_the_timer)
{
    DO("set a every=5 clock=realtime until=+20");
    EXPECT("set a every=30 if=update", "a updated; a expired");
    EXPECT("get a", "not_found name");
}

TEST(ensure_compares_params_once_defaulted)
{
    DO("set a every=5");
    DO("pause a");
    EXPECT("set a after=5 every=5 clock=boottime lifetime=durable if=ensure", "kept");
    EXPECT("set a every=6 if=ensure", "a replaced");
    EXPECT("get a state", "paused");
    DO("set b after=5");
    DO("pass 1");
    DO("shift b 1");
    EXPECT("set b after=5 times=1 if=ensure", "kept");
    DO("set c cron=@daily");
    EXPECT("set c cron=0_0_*_*_* if=ensure", "kept");
    EXPECT("set c cron=0_0_*_*_* tz=Asia/Tokyo if=ensure", "c replaced");
}

static const char *const differences[] = {
    "after=6",  "times=9", "until=+1d",       "missed=all", "jitter=1",   "priority=1", "payload=1",
    "retain=1", "lease=1", "lifetime=memory", "backoff=2",  "attempts=1", "queue=else", "every=6",
};

TEST_EACH(ensure_replaces_on_any_difference, COUNT_OF(differences))
{
    DO("set a every=5 queue=q clock=realtime");
    EXPECT(test_format("set a %s every=5 queue=q clock=realtime if=ensure", differences[_i]),
           "a replaced");
}

TEST(a_retained_timer_holds_its_name)
{
    DO("set a after=1 retain=10");
    EXPECT("pass 10.999999999", "a #1 due 1 last");
    EXPECT("get a state", "done");
    EXPECT("set a after=1 retain=10 if=ensure", "kept");
    EXPECT("trigger a", "invalid_params name");
    EXPECT("restart a", "invalid_params name");
    EXPECT("pause a", "");
    EXPECT("pass 0.000000001", "");
    EXPECT("get a", "not_found name");
}

static const char *const refusals[][2] = {
    {"", "invalid_params after"},
    {"every=0", "invalid_params every"},
    {"every=0.000099999", "invalid_params every"},
    {"after=1 times=2", "invalid_params times"},
    {"after=1 grace=2", "invalid_params grace"},
    {"every=1 until=+5", "invalid_params until"},
    {"at=+6 until=+5", "invalid_params until"},
    {"cron=@yearly until=+5", "invalid_params until"},
    {"at=+1 clock=boottime", "invalid_params clock"},
    {"cron=@daily clock=game", "invalid_params clock"},
    {"after=1 clock=nowhere", "not_found clock"},
    {"after=1 clock=game lifetime=durable", "invalid_params lifetime"},
    {"every=0 clock=game jitter=1", "invalid_params jitter"},
};

TEST_EACH(a_refused_set_leaves_the_old_timer, COUNT_OF(refusals))
{
    DO("clock.create game manual lifetime=memory");
    DO("set g/a after=1");
    EXPECT(test_format("set g/a %s", refusals[_i][0]), refusals[_i][1]);
    EXPECT("group.get g", "1 timers");
    EXPECT("pass 1", "g/a #1 due 1 last");
}

TEST(pause_keeps_the_remaining_time)
{
    DO("set a after=10");
    DO("pass 4");
    EXPECT("pause a", "a paused");
    EXPECT("pause a", "");
    EXPECT("pass 96", "");
    EXPECT("get a state remaining elapsed first", "paused 6 4 10");
    EXPECT("resume a", "a resumed");
    EXPECT("pass 6", "a #1 due 106 last");
}

TEST(restart_waits_after_and_then_every)
{
    DO("set a after=10 every=3");
    DO("pass 9");
    EXPECT("restart a", "a updated");
    EXPECT("pass 12", "a #1 due 19");
    DO("restart a");
    EXPECT("pass 3", "a #2 due 24");
    DO("set b at=+1h");
    EXPECT("restart b", "invalid_params name");
}

TEST(later_periods_follow_a_shift)
{
    DO("set a every=10");
    EXPECT("shift a 5", "a updated");
    EXPECT("pass 26", "a #1 due 15; a #2 due 25");
    EXPECT("shift a -1h", "a updated; a #3 due 26");
    DO("pause a");
    DO("shift a -4");
    EXPECT("get a remaining", "6");
}

TEST(a_shift_cannot_pass_until)
{
    DO("set a at=+5 every=5 until=+8");
    EXPECT("shift a 3.000000001", "invalid_params by");
    DO("shift a 3");
    EXPECT("pass 10", "a #1 due 8 last");
}

TEST(trigger_is_one_occurrence_and_moves_nothing)
{
    DO("set once after=10 paused");
    EXPECT("trigger once", "once #1 due 0 last");
    DO("set a every=10 times=3");
    DO("pass 4");
    EXPECT("trigger a", "a #1 due 4");
    EXPECT("pass 6", "a #2 due 10");
    EXPECT("trigger a", "a #3 due 10 last");
    EXPECT("pass 1m", "");
}

TEST(a_timer_from_a_file_stays_done_and_its_source_is_simply_applied)
{
    DO("set a after=1m source=/one if=ensure");
    DO("pass 30s");
    EXPECT("set a after=1m source=/two if=ensure", "kept; a updated");
    EXPECT("pass 30s", "a #1 due 60 last");
    DO("reboot 900d");
    EXPECT("set a after=1m source=/two if=ensure", "kept");
}
