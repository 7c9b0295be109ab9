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

/* Above all, the store must never refuse what it wrote itself. */
TEST(any_state_comes_back)
{
    uint64_t random = test_seed(4);
    populate_for_random_moves();
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 60; i++) {
            populate_move_at_random(&random);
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
