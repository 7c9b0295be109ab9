/* What goes in comes out. These hold for every back end. */
#include "tests/unit/store/describe.h"
#include "tests/unit/store/populate.h"

TEST_EACH(every_field_comes_back, 4)
{
    populate(_i % 2);
    const char *before = describe(driver.core);
    rig_save();
    (_i < 2 ? rig_close : rig_crash)();
    rig_open();
    expect_same_lines(describe(driver.core), before);
    check_invariants(driver.space);
}

TEST(the_largest_names_and_payloads_come_back)
{
    rig_start();
    char deep[2 * LIMIT_NESTING];
    memset(deep, '[', LIMIT_NESTING);
    memset(deep + LIMIT_NESTING, ']', LIMIT_NESTING);
    rig_fill("deep", 1, (struct text){deep, sizeof deep});
    rig_fill("big", 1, text_of(test_format("\"%*d\"", (int)LIMIT_PAYLOAD_BYTES - 2, 0)));
    DO(test_format("set %0255d after=36525d every=36525d jitter=36525d queue=%0255d", 1, 2));
    const char *before = describe(driver.core);
    rig_close();
    rig_open();
    expect_same_lines(describe(driver.core), before);
}

/* Several times what a batch may hold in memory, with changes between its pieces. */
TEST(a_very_large_commit_comes_back_whole)
{
    rig_start();
    DO("set cancelled every=1h queue=q");
    DO("set paused after=1h");
    rig_fill("big", 200, text_of(test_format("\"%60000d\"", 0)));
    for (int slice = 0; slice < 12; slice++)
        if (store_pump(rig.store, 1) > driver.kernel.of[KERNEL_MONOTONIC])
            rig_collect();
    ck_assert_uint_eq(driver.core->unsaved.ticket, 1);
    DO("cancel cancelled");
    DO("pause paused");
    const char *before = describe(driver.core);
    rig_save();
    rig_crash();
    rig_open();
    expect_same_lines(describe(driver.core), before);
}

static const char *const moves[] = {
    "set g/%d after=3",
    "set g/%d every=2 jitter=1 missed=skip",
    "set g/%d after=1 queue=q retain=3",
    "set g/%d every=1 queue=q attempts=2 lease=2 payload=1",
    "set g/%d every=1 clock=c queue=q",
    "set g/%d cron=*/2_*_*_*_*_* times=3",
    "set g/%d after=2 lifetime=memory",
    "set g/%d every=3 payload=2 if=update",
    "set g/%d at=+1m",
    "set g/%d every=1 queue=q history=3 attempts=1 alerts=r",
    "set g/%d rest=1 queue=q history=4 retry-jitter=1",
    "set g/%d boot=2h",
    "edit g/%d history=2",
    "edit g/%d history=5 payload=3",
    "edit g/%d queue=-",
    "edit g/%d queue=q every=2",
    "fail g/%d result=4",
    "abort g/%d",
    "hasten g/%d",
    "cancel g/%d",
    "pause g/%d",
    "resume g/%d",
    "shift g/%d 1",
    "shift g/%d -1",
    "restart g/%d",
    "trigger g/%d",
    "ack g/%d",
    "retry g/%d result=3",
    "release g/%d",
    "take q prefetch=%d",
    "pass %d",
    "stall %d",
    "tick c %d",
    "clock.create c manual",
    "clock.delete c",
    "group.pause g",
    "group.resume g",
    "close 0",
    "set g/%d cron=*/2_*_*_*_*_* missed=all queue=q history=3",
    "set g/%d every=1 missed=skip grace=2 queue=q history=3 key=k",
    "set g/%d every=1 queue=q overlap=3 attempts=2",
    "set g/%d every=1 queue=q max-age=3 attempts=1 alerts=r alert-after=2 recovery",
    "set g/%d follows=g/0 queue=q",
    "set g/%d follows=g/1 after=2",
    "set g/%d after=3 max-wait=5",
    "edit g/%d cron=*/3_*_*_*_*_*",
    "decline g/%d",
    "touch g/%d",
    "take q prefetch=%d confirm host=h",
    "queue.set q concurrency=%d",
    "queue.set q rate=%d",
    "queue.pause q for=%d",
    "queue.resume q",
};

/* Above all, the store must never refuse what it wrote itself. */
TEST(any_state_comes_back)
{
    uint64_t random = test_seed(4);
    rig_start();
    /* The script can only name a job that it has seen assigned. */
    DO("take q prefetch=4");
    for (int i = 0; i < 4; i++)
        DO(test_format("set g/%d after=0 queue=q", i));
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 60; i++) {
            script_run(test_format(moves[test_random(&random, COUNT_OF(moves))],
                                   (int)test_random(&random, 4)));
            if (test_random(&random, 16) == 0)
                rig_save();
        }
        const char *before = describe(driver.core);
        rig_close();
        rig_open();
        DO("run"); /* ends the backoffs that had ended, which is not saved */
        expect_same_lines(describe(driver.core), before);
    }
}
