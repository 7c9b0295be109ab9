/* A disk that fails or hangs. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/store/describe.h"
#include "tests/unit/store/faulty_disk.h"
#include "tests/unit/store/rig.h"

static bool is_failing(void)
{
    return driver.core->unsaved.is_failing;
}

/* Calls store_pump whenever it asks to be, until `time` has passed. */
static void watch_for(nanos time)
{
    const nanos *now = &driver.kernel.of[KERNEL_MONOTONIC];
    for (const nanos end = *now + time; *now < end; driver_read_clocks())
        machine_pass(nanos_min(store_pump(rig.store, 0), end) - *now);
    store_pump(rig.store, 0);
}

static bool is_saved_or_struck(uint64_t ticket)
{
    store_collect(rig.store);
    return driver.core->unsaved.saved_ticket == ticket || faulty_disk_strikes() > 0;
}

static void expect_failure_then_heal(enum disk_fault fault, uint64_t ticket)
{
    if (fault == DISK_HANG)
        watch_for(5500 * MILLISECOND);
    while (!is_failing())
        rig_collect();
    ck_assert_uint_lt(driver.core->unsaved.saved_ticket, ticket);
    EXPECT("set refused after=1", "store_unavailable");
    faulty_disk_heal();
    rig_await(ticket);
    ck_assert_ptr_null(store_failure(rig.store));
}

static const char *const changes[] = {
    "clock.create game manual",
    "set a after=1h payload=1",
    "set b every=5 clock=game queue=q",
    "set a after=2h",
    "group.pause g",
    "clock.delete game",
};

/* One commit for each change. False if the fault was too late to strike. */
static bool survive(enum disk_fault fault, int spared)
{
    rig_start();
    faulty_disk_break(fault, spared);
    bool has_struck = false;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        DO(changes[i]);
        const uint64_t ticket = rig_submit();
        if (!has_struck) {
            WAIT_UNTIL(is_saved_or_struck(ticket));
            has_struck = faulty_disk_strikes() > 0;
            if (has_struck)
                expect_failure_then_heal(fault, ticket);
        }
        rig_await(ticket);
    }
    faulty_disk_heal();
    const char *confirmed = describe(driver.core);
    const char *remains = faulty_disk_cut_power();
    rig_close();
    rig.folder = remains;
    rig_open();
    expect_same_lines(describe(driver.core), confirmed);
    rig_close();
    return has_struck;
}

TEST_EACH(a_fault_at_each_commit_in_turn_heals_and_loses_nothing, DISK_FAULT_COUNT)
{
    int spared = 0;
    while (survive((enum disk_fault)_i, spared))
        spared++;
    ck_assert_int_ge(spared, COUNT_OF(changes));
}

/* The first commit is long enough to be followed by a checkpoint, which is what the fault hits. */
TEST_EACH(a_failed_checkpoint_loses_nothing, DISK_HANG)
{
    rig_start();
    rig_fill("a", 80, text_of(test_format("\"%60000d\"", 0)));
    faulty_disk_break(DISK_HANG, 0);
    uint64_t ticket = rig_submit();
    WAIT_UNTIL(faulty_disk_strikes() == 1);
    faulty_disk_break((enum disk_fault)_i, _i == DISK_SYNC_ERROR ? 2 : 100);
    faulty_disk_nudge();
    rig_await(ticket);
    WAIT_UNTIL(faulty_disk_strikes() > 0);
    faulty_disk_heal();
    for (int i = 0; i < 3; i++) {
        DO(test_format("set b%d after=1h", i));
        rig_save();
    }
    const char *remains = faulty_disk_cut_power();
    rig_close();
    rig.folder = remains;
    rig_open();
    ck_assert_uint_eq(driver.space->timers.count, 83);
}

TEST(a_failure_is_named_and_logged_once_and_so_is_the_healing)
{
    rig_start();
    faulty_disk_break(DISK_FULL, 0);
    DO("set a after=1h");
    const uint64_t ticket = rig_submit();
    for (int tries = 0; tries < 3; tries++)
        rig_collect();
    ck_assert_str_eq(store_failure(rig.store), "cannot save: database or disk is full");
    ck_assert_int_eq(store_pump(rig.store, ticket), NEVER);
    faulty_disk_heal();
    rig_await(ticket);
    ck_assert_str_eq(rig.log, "<3>the store cannot save: database or disk is full; timers keep "
                              "firing, and saving is retried\n<5>the store is being saved again\n");
}

TEST(a_hang_is_five_seconds_without_progress)
{
    rig_start();
    rig_fill("a", 300, text_of(test_format("\"%60000d\"", 0)));
    faulty_disk_break(DISK_HANG, 0);
    const uint64_t ticket = rig_submit();
    WAIT_UNTIL(faulty_disk_strikes() == 1);
    watch_for(4900 * MILLISECOND);
    faulty_disk_nudge();
    WAIT_UNTIL(faulty_disk_strikes() == 2);
    watch_for(4900 * MILLISECOND);
    ck_assert(!is_failing());
    watch_for(100 * MILLISECOND);
    EXPECT_WITHIN(store_failure(rig.store), "5 s");
    faulty_disk_heal();
    rig_await(ticket);
    ck_assert(!is_failing());
}

TEST(a_daemon_that_was_stopped_does_not_blame_the_disk)
{
    rig_start();
    faulty_disk_break(DISK_HANG, 0);
    rig_submit();
    WAIT_UNTIL(faulty_disk_strikes() == 1);
    store_pump(rig.store, 0);
    DO("stall 1m");
    store_pump(rig.store, 0);
    ck_assert(!is_failing());
    faulty_disk_heal();
}

TEST(closing_tries_once_more_and_says_how_it_went)
{
    rig_start();
    faulty_disk_break(DISK_SYNC_ERROR, 0);
    DO("set a after=1h");
    rig_submit();
    rig_collect();
    faulty_disk_heal();
    rig_close();
    rig_open();
    faulty_disk_break(DISK_FULL, 0);
    DO("set b after=1h");
    ck_assert(!rig_try_close());
    faulty_disk_heal();
    rig_open();
    EXPECT("get a remaining", "3600");
    EXPECT("get b", "not_found name");
}

TEST(closing_gives_up_on_a_dead_disk)
{
    rig_start();
    faulty_disk_break(DISK_HANG, 0);
    DO("set a after=1h");
    ck_assert(!rig_try_close());
}

TEST(a_store_on_a_full_disk_starts_failing_with_fresh_numbers)
{
    rig_start();
    DO("set a after=1");
    rig_close();
    faulty_disk_break(DISK_FULL, 0);
    rig_open();
    EXPECT_WITHIN(store_failure(rig.store), "full");
    ck_assert_uint_ge(driver.core->used.id, DRIVER_EPOCH / MICROSECOND);
    EXPECT("pass 1", "a #1 due 1 last");
    const uint64_t serial = driver.space->serial;
    ck_assert_uint_gt(serial, DRIVER_EPOCH / MICROSECOND);

    /* Nothing waits for a commit, and still it heals. */
    faulty_disk_heal();
    store_pump(rig.store, 0);
    rig_await(1);
    ck_assert(!is_failing());
    rig_crash();
    rig_open();
    ck_assert_uint_gt(driver.space->serial, serial);
}

TEST_EACH(a_store_that_could_not_be_made_is_made_at_the_next_start, DISK_HANG)
{
    for (int spared = 0;; spared++) {
        rig_prepare();
        faulty_disk_break((enum disk_fault)_i, spared);
        const bool opened = rig_try_open();
        faulty_disk_heal();
        if (opened) {
            ck_assert_int_gt(spared, 1);
            return;
        }
        EXPECT_WITHIN(rig.fault.message, "free space");
        rig_open();
        rig_close();
    }
}

TEST(a_store_that_is_moved_away_fails_until_it_is_back)
{
    rig_start();
    ck_assert_int_eq(rename(rig_path("timerd.db"), rig_path("away")), 0);
    const uint64_t ticket = rig_submit();
    rig_collect();
    EXPECT_WITHIN(store_failure(rig.store), "removed or replaced");
    ck_assert_int_eq(rename(rig_path("away"), rig_path("timerd.db")), 0);
    rig_await(ticket);
}

/* The pieces that were set aside are needed again for each try. */
TEST(a_very_large_commit_that_fails_is_saved_whole_later)
{
    rig_start();
    rig_fill("a", 200, text_of(test_format("\"%60000d\"", 0)));
    faulty_disk_break(DISK_WRITE_ERROR, 3000);
    const uint64_t ticket = rig_submit();
    expect_failure_then_heal(DISK_WRITE_ERROR, ticket);
    rig_crash();
    rig_open();
    ck_assert_uint_eq(driver.space->timers.count, 200);
}

/* The later timers push the removals into a piece too. */
TEST(a_second_try_leaves_out_what_a_piece_that_was_set_aside_removes)
{
    const struct text payload = text_of(test_format("\"%60000d\"", 0));
    rig_start();
    rig_fill("a", 100, payload);
    while (driver.core->unsaved.count > 90)
        store_pump(rig.store, driver.core->unsaved.ticket);
    for (int i = 0; i < 10; i++)
        DO(test_format("cancel a%d", i));
    rig_fill("b", 100, payload);
    faulty_disk_break(DISK_FULL, 0);
    const uint64_t ticket = rig_submit();
    expect_failure_then_heal(DISK_FULL, ticket);
    rig_crash();
    ck_assert_int_lt(strtol(rig_sql("PRAGMA page_count"), NULL, 10), 195L * 15); /* each has 15 */
    rig_open();
    ck_assert_uint_eq(driver.space->timers.count, 190);
}

TEST(removals_that_are_not_folded_in_yet_stay_removed)
{
    rig_start();
    rig_fill("t", 5000, (struct text){0});
    rig_save();
    for (int i = 0; i < 5000; i += i % 200 == 0 ? 3 : 197)
        DO(test_format("cancel t%d", i));
    rig_save();
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM removed"), "50");
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM overview"), "4950");
    const char *before = describe(driver.core);
    rig_crash();
    rig_open();
    expect_same_lines(describe(driver.core), before);
    rig_close();
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM timers"), "4950");
}

/* It begins a transaction after some commits, in case another follows at once. */
TEST(an_idle_writer_holds_no_lock_and_no_snapshot)
{
    rig_start();
    for (int i = 0; i < 40; i++) {
        DO("set a after=1h");
        rig_save();
        WAIT_UNTIL(strcmp(rig_sql("PRAGMA wal_checkpoint(TRUNCATE)"), "0") == 0);
    }
}

TEST(a_small_commit_is_one_sync)
{
    rig_start();
    const int before = faulty_disk_syncs();
    for (int i = 0; i < 10; i++) {
        DO("set a after=1h");
        rig_save();
    }
    ck_assert_int_eq(faulty_disk_syncs() - before, 10);
}
