/* Quotas, and allocations that fail. The driver checks that every charge is refunded. */
#include <inttypes.h>
#include <limits.h>

#include "daemon/core/requests/control.h"
#include "daemon/core/requests/restore.h"
#include "daemon/core/state/group.h"
#include "tests/unit/core/driver/script.h"

/* The allocation that brings this to zero fails. */
static int allocations_left;
/* So do all after it. */
static bool fails_for_good;

static bool fails(void)
{
    return allocations_left > 0 ? --allocations_left == 0 : fails_for_good;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_reallocarray(void *old, size_t count, size_t size) __asm__("__real_reallocarray");
void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *frail_aligned_alloc(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void *frail_malloc(size_t size) __asm__("__wrap_malloc");
void *frail_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *frail_reallocarray(void *old, size_t count, size_t size) __asm__("__wrap_reallocarray");

void *frail_malloc(size_t size)
{
    return fails() ? NULL : real_malloc(size);
}

void *frail_calloc(size_t count, size_t size)
{
    return fails() ? NULL : real_calloc(count, size);
}

void *frail_reallocarray(void *old, size_t count, size_t size)
{
    return fails() ? NULL : real_reallocarray(old, count, size);
}

void *frail_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : real_aligned_alloc(alignment, size);
}

static void set_the_scene(void)
{
    script_reset();
    DO("clock.create game manual");
    DO("take busy");
    DO("set held after=0 queue=busy retain=1h");
    DO("set g/plain after=10");
    DO("set g/rich every=7 payload=1");
    DO("save");
}

/* All that can be seen of the scene, now and as it plays out. */
static const char *play_the_scene(void)
{
    const struct space *space = driver.space;
    const char *now =
        test_format("%" PRIu64 " bytes, %zu unsaved, %zu %zu %zu %zu %zu", space->quota.used,
                    driver.core->unsaved.count, space->timers.count, space->groups.count,
                    space->clocks.count, space->queues.count, space->workers.count);
    return test_format("%s: %s", now, script_run("pass 40"));
}

static const char *const hungry_commands[] = {
    "set needs-a-new-slab-page after=1",
    "set h/new cron=@daily payload=1 queue=q retain=1 lifetime=connection",
    "set g/new every=0 clock=game queue=busy",
    "set g/plain cron=@daily payload=1 queue=q",
    "set held cron=@daily payload=1 queue=q retain=1",
    "set g/plain payload=1 if=update",
    "set g/rich every=1 payload=123456 if=update",
    "edit g/plain cron=@daily payload=1 queue=q alerts=r retain=1 wake",
    "edit held payload=1 history=3 alerts=r",
    "group.pause h",
    "group.pause g lifetime=connection",
    "clock.create scaled",
    "take q",
    "take busy as=1",
};

/* The last of those are not refused at the limit. */
#define WORKERS_COMMANDS 2

TEST_EACH(a_failed_allocation_changes_nothing, COUNT_OF(hungry_commands))
{
    set_the_scene();
    const char *untouched = play_the_scene();
    set_the_scene();
    DO(hungry_commands[_i]);
    const char *obeyed = play_the_scene();

    int refusals = 0;
    for (int turn = 1, left = 0; left == 0; turn++) {
        set_the_scene();
        allocations_left = turn;
        const bool was_refused = strcmp(script_run(hungry_commands[_i]), "limit") == 0;
        left = allocations_left;
        allocations_left = 0;
        refusals += was_refused;
        /* A table that cannot grow is no reason to refuse. */
        const char *played = play_the_scene();
        ck_assert_str_eq(played, was_refused ? untouched : obeyed);
    }
    ck_assert_int_gt(refusals, 0);
}

TEST_EACH(a_refusal_at_the_limit_changes_nothing, COUNT_OF(hungry_commands) - WORKERS_COMMANDS)
{
    set_the_scene();
    const char *untouched = play_the_scene();
    for (uint64_t room = 0;; room += 40) {
        set_the_scene();
        driver.core->memory.limit_each = driver.space->quota.used + room;
        if (strcmp(script_run(hungry_commands[_i]), "limit") != 0) {
            ck_assert_uint_gt(room, 0);
            break;
        }
        const char *played = play_the_scene();
        ck_assert_str_eq(played, untouched);
    }
}

TEST(a_namespace_that_cannot_be_made_leaves_nothing)
{
    script_reset();
    ck_assert_ptr_nonnull(core_space(driver.core, (struct space_key){SPACE_USER, 2}));
    struct space *space = NULL;
    for (int turn = 1; !space; turn++) {
        ck_assert_uint_eq(driver.core->spaces.count, 2);
        for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
            ck_assert_uint_eq(driver.core->wakes[clock].reserved, 2);
        allocations_left = turn;
        space = core_space(driver.core, (struct space_key){SPACE_USER, 3});
        allocations_left = 0;
        ck_assert(turn > 1 || !space);
    }
}

TEST(a_record_that_cannot_be_restored_for_want_of_memory_leaves_nothing)
{
    set_the_scene();
    DO("ack held result=1");
    struct record record;
    struct fault fault;
    ck_assert(record_take(&driver.core->unsaved, &record));
    record.space.id = 2;
    struct space *space = core_space(driver.core, record.space);
    for (int turn = 1;; turn++) {
        allocations_left = turn;
        const bool restored = restore_record(driver.core, &record, &fault);
        allocations_left = 0;
        check_invariants(space);
        if (restored)
            break;
        ck_assert(fault.kind == FAULT_LIMIT && space->quota.used == 0);
    }
    ck_assert_uint_eq(space->timers.count, 1);
    control_cancel(timer_find(space, TEXT("held"), 0, &fault));
    /* Both namespaces have used the one id, so neither's record is for the driver's disk. */
    ck_assert(record_take(&driver.core->unsaved, &record));
    step_clear_events(space);
}

TEST(at_the_limit_timers_fire_and_cancel_ack_and_replace_work)
{
    set_the_scene();
    driver.core->memory.limit_each = driver.space->quota.used;
    EXPECT("set new after=1", "limit");
    EXPECT("set g/plain after=5", "g/plain replaced");
    EXPECT("set g/rich payload=2 if=update", "g/rich updated");
    EXPECT("ack held result=123456", "");
    EXPECT("pass 7", "g/plain #1 due 5 last; g/rich #1 due 7 with 2");
    EXPECT("cancel g/rich", "g/rich cancelled");
    EXPECT("set new after=1", "new created");
}

TEST(a_quota_is_exact_at_its_edge)
{
    struct quota_pool pool = {.limit_each = 100, .limit_total = 100000};
    struct quota quota = {&pool, 0};
    struct fault fault;
    ck_assert(!quota_charge(&quota, 101, &fault) && fault.kind == FAULT_LIMIT);
    ck_assert(quota_charge(&quota, 100, &fault) && !quota_charge(&quota, 1, &fault));
    quota_refund(&quota, 100);
    ck_assert(quota.used == 0 && pool.used == 0);
}

TEST(the_last_tenth_is_for_small_namespaces)
{
    struct quota_pool pool = {.limit_each = 100000, .limit_total = 1000};
    struct quota quotas[12];
    struct fault fault;
    for (size_t i = 0; i < COUNT_OF(quotas); i++)
        quotas[i] = (struct quota){&pool, 0};
    ck_assert(quota_charge(&quotas[0], 900, &fault) && !quota_charge(&quotas[0], 1, &fault));
    ck_assert(!quota_charge(&quotas[1], 11, &fault));
    for (int i = 1; i <= 10; i++)
        ck_assert(quota_charge(&quotas[i], 10, &fault));
    ck_assert(!quota_charge(&quotas[11], 1, &fault));
}

TEST(freed_blocks_that_stay_resident_count_toward_the_total)
{
    struct quota_pool pool = {.limit_each = 1000, .limit_total = 1000, .slabs.idle = 450};
    struct quota quota = {&pool, 0};
    struct fault fault;
    ck_assert(quota_charge(&quota, 500, &fault) && !quota_charge(&quota, 1, &fault));
}

TEST(firing_needs_no_allocation)
{
    for (int i = 0; i < 20; i++)
        DO(test_format("set a%d after=1 queue=q payload=1", i));
    allocations_left = INT_MAX;
    DO("pass 1");
    ck_assert_int_eq(allocations_left, INT_MAX);
    allocations_left = 0;
    EXPECT("queue.get q", "20 waiting, 0 assigned, 0 failed, 0 workers");
}

TEST(a_failure_waits_until_there_is_memory_for_its_report)
{
    int postponed = 0;
    for (int turn = 1, left = 0; left == 0; turn++) {
        script_reset();
        DO("take q");
        DO("set a after=0 queue=q alerts=r attempts=1");
        allocations_left = turn;
        fails_for_good = true;
        DO("pass 30");
        left = allocations_left;
        allocations_left = 0;
        fails_for_good = false;
        postponed += strcmp(script_run("get a runs"), "") == 0;
        DO("pass 1");
        EXPECT("get a runs", "1.1:lease_expired");
        EXPECT("queue.get r", "1 waiting, 0 assigned, 0 failed, 0 workers");
    }
    ck_assert_int_gt(postponed, 0);
}
