/* When commits happen, and how much is copied at a time. */
#include "daemon/core/requests/set.h"
#include "tests/unit/store/rig.h"

/* How long store_pump asks to be left alone. */
static nanos pump(uint64_t wanted_ticket)
{
    const nanos deadline = store_pump(rig.store, wanted_ticket);
    return deadline == NEVER ? NEVER : deadline - driver.kernel.of[KERNEL_MONOTONIC];
}

static void expect_commit_now(void)
{
    const uint64_t ticket = driver.core->unsaved.ticket;
    pump(0);
    ck_assert_uint_eq(driver.core->unsaved.ticket, ticket + 1);
    rig_await(ticket);
}

TEST(with_nothing_durable_it_never_wakes)
{
    rig_start();
    DO("set a every=1 lifetime=memory");
    DO("pass 2m");
    ck_assert_int_eq(pump(0), NEVER);
}

TEST(progress_is_saved_a_moment_after_it_first_appears)
{
    rig_start();
    DO("set a every=0.05");
    rig_save();
    DO("pass 0.05");
    ck_assert_int_eq(pump(1), 200 * MILLISECOND);
    DO("pass 0.15");
    ck_assert_int_eq(pump(1), 50 * MILLISECOND);
    DO("pass 0.05");
    expect_commit_now();
    ck_assert_str_eq(rig_sql("SELECT seq FROM progress"), "5");
}

static const char *const needs_anchor[] = {"set a after=1d", "clock.create a"};

TEST_EACH(the_anchor_is_saved_each_minute_while_it_is_needed, COUNT_OF(needs_anchor))
{
    rig_start();
    DO(needs_anchor[_i]);
    rig_save();
    ck_assert_int_eq(pump(0), MINUTE);
    DO("pass 1m");
    expect_commit_now();
    ck_assert_str_eq(rig_sql("SELECT monotonic / 1000000000 FROM anchor"), "3660");
    DO(_i == 0 ? "cancel a" : "clock.delete a");
    rig_save();
    ck_assert_int_eq(pump(0), NEVER);
}

TEST(a_step_of_the_wall_clock_is_saved_at_once)
{
    rig_start();
    DO("wall +1d");
    expect_commit_now();
    ck_assert_str_eq(rig_sql("SELECT date(realtime / 1e9, 'unixepoch') FROM anchor"), "2027-01-02");
    ck_assert_int_eq(pump(0), NEVER);
}

TEST_EACH(numbers_are_reserved_long_before_they_run_out, 2)
{
    rig_start();
    uint64_t *used = _i ? &driver.core->used.serial : &driver.core->used.id;
    *used += UINT64_C(3) << 30;
    expect_commit_now();
    *used += UINT64_C(3) << 30;
    const uint64_t highest = *used;
    rig_crash();
    rig_open();
    ck_assert_uint_gt(_i ? driver.core->used.serial : driver.core->used.id, highest);
}

TEST(copying_is_in_slices_and_outruns_any_flood)
{
    rig_start();
    rig_fill("first", 8000, (struct text){0});
    int slices = 1;
    for (; pump(1) <= 0; slices++)
        rig_fill(test_format("flood%d-", slices), 3000, (struct text){0});
    ck_assert_int_eq(slices, 4);
    rig_await(1);
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM timers"), "17000");
}

TEST(a_slice_of_big_payloads_is_short)
{
    rig_start();
    rig_fill("big", 40, text_of(test_format("\"%60000d\"", 0)));
    ck_assert_int_le(pump(1), 0);
    ck_assert_uint_ge(driver.core->unsaved.count, 30);
}

TEST(changes_between_slices_apply_in_order)
{
    rig_start();
    DO("set cancelled every=1h queue=q");
    DO("set paused after=1h");
    rig_fill("t", 3000, (struct text){0});
    ck_assert_int_le(pump(1), 0);
    DO("cancel cancelled");
    DO("pause paused");
    rig_save();
    rig_crash();
    rig_open();
    EXPECT("get cancelled", "not_found name");
    EXPECT("get paused state", "paused");
}

/* A frame of the log is a page and its header. */
TEST_EACH(a_firing_writes_one_page_whatever_the_payload, 2)
{
    rig_start();
    DO("set a every=1 payload=0");
    if (_i) {
        struct timer_spec spec = timer_spec_of(timer_find(driver.space, TEXT("a"), 0, &rig.fault));
        enum outcome outcome;
        spec.payload = text_of(test_format("\"%60000d\"", 0));
        ck_assert(set_timer(driver.owners[0], &spec, IF_EXISTS_UPDATE, &outcome, &rig.fault));
        step_clear_events(driver.space);
    }
    rig_save();
    const size_t before = rig_size_of("timerd.db-wal");
    for (int firing = 0; firing < 30; firing++) {
        DO("pass 1");
        rig_save();
    }
    ck_assert_uint_eq(rig_size_of("timerd.db-wal") - before, (size_t)30 * (4096 + 24));
}
