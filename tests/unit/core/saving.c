/* What the core tells the store and the replies that wait for it, and what it takes back. */
#include "tests/unit/core/driver/script.h"

#include "daemon/core/requests/restore.h"

static bool awaits_a_commit(const char *command)
{
    script_run(command);
    return driver.space->awaited_ticket > driver.core->unsaved.saved_ticket;
}

TEST(a_timer_is_listed_once_however_often_it_changes)
{
    DO("set m after=1h lifetime=memory");
    ck_assert_uint_eq(driver.core->unsaved.count, 0);
    DO("set a every=1");
    for (int i = 0; i < 100; i++) {
        DO("restart a");
        DO("pass 1");
    }
    ck_assert_uint_eq(driver.core->unsaved.count, 1);
}

/* A change, and then a request that changes nothing but whose answer rests on it. */
static const char *const reliances[][2] = {
    {"set a after=1", "set a after=1 if=keep"},
    {"set a after=1", "set a after=1 if=ensure"},
    {"set a after=1", "set a after=1 if=error"},
    {"pause g/a", "pause g/a"},
    {"pause g/a", "pause *"},
    {"cancel g/a", "cancel *"},
    {"cancel g/a", "pause g/*"},
    {"cancel g/a", "group.delete g"},
    {"set g/a after=1 lifetime=memory", "cancel g/*"},
    {"group.pause h", "group.pause h"},
    {"group.pause h", "group.pause h lifetime=memory"},
    {"group.pause g lifetime=memory", "group.pause g lifetime=memory"},
    {"group.resume stopped", "group.resume stopped"},
    {"clock.pause game", "clock.pause game"},
    {"clock.create new", "clock.create new"},
};

TEST_EACH(a_reply_waits_for_the_change_that_it_relies_on, COUNT_OF(reliances))
{
    DO("set g/a after=1");
    DO("group.pause stopped");
    DO("clock.create game");
    DO("save");
    ck_assert(awaits_a_commit(reliances[_i][0]));
    ck_assert(awaits_a_commit(reliances[_i][1]));
    DO("save");
    ck_assert(!awaits_a_commit(reliances[_i][1]));
}

TEST(a_reply_does_not_wait_for_the_changes_of_others)
{
    DO("set a after=1");
    DO("save");
    DO("set b after=1");
    ck_assert(!awaits_a_commit("set a after=1 if=keep"));
    ck_assert(!awaits_a_commit("set m after=1 lifetime=memory"));
    ck_assert(!awaits_a_commit("cancel m"));
}

static void set_up_a_failing_store(void)
{
    DO("set g/a every=10");
    DO("set g/m every=1h lifetime=memory");
    DO("group.pause stopped");
    DO("clock.create game manual");
    DO("take q");
    DO("set job after=0 queue=q");
    DO("save");
    driver.core->unsaved.is_failing = true;
}

static const char *const durable_changes[] = {
    "set new after=1",
    "set g/a after=1 lifetime=memory",
    "set g/a every=1 if=update",
    "pause g/a",
    "pause *",
    "pause g/*",
    "restart g/a",
    "shift g/a 1",
    "trigger g/a",
    "group.pause h",
    "group.pause g lifetime=memory",
    "group.resume stopped",
    "clock.create new",
    "clock.pause game",
    "clock.scale game 2",
};

TEST_EACH(a_failing_store_refuses_durable_changes, COUNT_OF(durable_changes))
{
    set_up_a_failing_store();
    EXPECT(durable_changes[_i], "store_unavailable");
    ck_assert_uint_eq(driver.core->unsaved.count, 0);
    EXPECT("get g/m state", "running");
    EXPECT("pass 10", "g/a #1 due 10");
}

TEST(a_failing_store_allows_cancels_acks_ticks_and_what_is_not_durable)
{
    set_up_a_failing_store();
    EXPECT("pause g/m*", "g/m paused; count 1");
    EXPECT("resume *", "g/m resumed; count 1");
    EXPECT("set g/a every=10 if=ensure", "kept");
    DO("set m after=1 lifetime=memory");
    DO("tick game 1");
    DO("ack job");
    EXPECT("cancel g/a", "g/a cancelled");
    DO("group.delete stopped");
    DO("clock.delete game");
}

static void spoil(struct timer_record *timer, int how)
{
    switch (how) {
    case 0:
        timer->id = UINT64_MAX;
        break;
    case 1:
        timer->spec.name = TEXT("a*");
        break;
    case 2:
        timer->spec.clock = TEXT("nowhere");
        break;
    case 3:
        timer->spec.terms.every = 0;
        break;
    case 4:
        timer->progress.seq = 5;
        break;
    case 5:
        timer->progress.done = true;
        break;
    case 6:
        timer->progress.withdrawn = true;
        break;
    case 7:
        timer->progress.exhausted = true;
        break;
    case 8:
        timer->job.state = JOB_FAILED;
        break;
    case 9:
        timer->spec.terms.every = -SECOND;
        break;
    default:
        timer->spec.name = TEXT("a");
    }
}

TEST_EACH(a_record_that_makes_no_sense_is_refused, 11)
{
    struct fault fault;
    DO("set a every=1 times=5 queue=q");
    struct record record = {.kind = RECORD_TIMER, .space = driver.space->key};
    record_of_timer(timer_find(driver.space, TEXT("a"), 0, &fault), &record.timer);
    record.timer.id++;
    record.timer.spec.name = TEXT("b");
    spoil(&record.timer, _i);
    ck_assert(!restore_record(driver.core, &record, &fault) && fault.kind != FAULT_LIMIT);
    EXPECT("pass 1", "a #1 due 1");
}
