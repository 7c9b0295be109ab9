/* Timers that follow another's job. */
#include "tests/unit/core/driver/script.h"

static void start_chain(const char *head, const char *follower)
{
    DO("take q prefetch=9");
    DO(test_format("set c follows=b queue=q history=9 retain=1d lease=1d"));
    DO(test_format("set b follows=a queue=q history=9 retain=1d lease=1d %s", follower));
    DO(test_format("set a queue=q lease=1d %s", head));
}

TEST(each_success_gives_one_occurrence_and_a_failure_a_skip_all_the_way_down)
{
    start_chain("every=1m", "");
    DO("pass 1m");
    EXPECT("ack a", "b #1 due 60 cause 1; b attempt 1");
    EXPECT("ack b", "c #1 due 60 cause 1; c attempt 1");
    DO("ack c");
    DO("pass 1m");
    EXPECT("fail a", "a failed");
    DO("pass 1m");
    EXPECT("decline a", "");
    EXPECT("get c skips remaining", "3:upstreamx2 never");
    DO("pass 1m");
    EXPECT("ack a", "b #4 due 240 skipped 2 cause 4; b attempt 1");
}

TEST(a_follower_ends_after_its_head_and_goes_on_if_that_is_retried)
{
    start_chain("after=0", "");
    EXPECT("fail a", "a failed; b expired; c expired");
    DO("down 0");
    DO("take q");
    DO("hasten a");
    EXPECT("ack a", "b #2 due 0 skipped 1 cause 1 last; b attempt 1");
    DO("ack b");
    DO("ack c");
    EXPECT("get c state runs skips health", "done 2.1:ok 1:upstream well");
}

TEST(with_after_it_has_one_deadline)
{
    start_chain("every=1m", "after=90s missed=all");
    DO("pass 1m");
    DO("ack a");
    DO("pass 1m");
    DO("ack a");
    EXPECT("get b remaining", "30");
    EXPECT("pass 30s", "b #2 due 150 count 2 cause 2; b attempt 1");
}

TEST_EACH(successes_in_a_followers_pause_follow_its_policy, 2)
{
    start_chain("every=1m", _i ? "paused missed=all" : "paused");
    for (int i = 0; i < 2; i++) {
        DO("pass 1m");
        DO("ack a");
    }
    EXPECT("get b skips", _i ? "" : "2:pausedx2");
    EXPECT("resume b", _i ? "b resumed; b #1 due 60 cause 1; b attempt 1" : "b resumed");
    EXPECT("get c skips", _i ? "" : "2:upstreamx2");
}

TEST(a_success_is_saved_with_the_occurrences_of_all_its_followers)
{
    for (int i = 0; i < 100; i++)
        DO(test_format("set f%d follows=a queue=other", i));
    DO("take q");
    DO("set a every=1m queue=q");
    DO("pass 1m");
    DO("ack a busy");
    DO("save busy");
    DO("down 0 crash");
    EXPECT("queue.get other", "100 waiting, 0 assigned, 0 failed, 0 workers");
    for (int i = 0; i < 100; i++)
        EXPECT(test_format("get f%d seq", i), "1");
}

TEST_EACH(what_else_is_due_does_not_wait_behind_a_crowd_of_followers, 2)
{
    for (int i = 0; i < 60; i++)
        DO(test_format("set f%d follows=a lifetime=%s", i, _i ? "memory" : "durable"));
    DO("take q");
    DO("set a after=0 queue=q");
    DO("set bystander after=1");
    DO("ack a busy");
    DO("save busy");
    const char *all = script_run("stall 1");
    const char *bystander = strstr(all, "bystander #1");
    ck_assert_msg(bystander && strstr(bystander, "f45 #1") && strstr(bystander, "f59 #1"), "%s",
                  all);
}

TEST(a_cycle_is_refused_and_a_missing_head_is_seen)
{
    start_chain("every=1m", "");
    EXPECT("set a follows=c queue=q", "invalid_params follows");
    EXPECT("edit b follows=c", "invalid_params follows");
    EXPECT("set d follows=d", "invalid_params follows");
    EXPECT("get b health", "well");
    DO("cancel a");
    EXPECT("get b health", "headless");
}

TEST_EACH(followers_hear_of_a_pause_that_a_restart_ended, 2)
{
    const char *const sets[] = {"set g/a cron=*_*_*_*_* queue=q", "set b follows=g/a queue=q"};
    DO(sets[_i]);
    DO(sets[!_i]);
    DO("save");
    DO("group.pause g lifetime=memory");
    DO("pause b");
    DO("resume b");
    DO("pass 270s");
    DO("down 0");
    EXPECT("get b skips", "4:upstreamx4");
}
