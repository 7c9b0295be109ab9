#include "daemon/core/requests/core.h"

#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/requests/record.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/chain.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/slot.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

static const struct hash_seed public_seed;

/* If the boot id is unknown, each start counts as a boot. */
static uint64_t digest_of_boot(const struct core_options *options)
{
    const struct text id = {options->boot.text,
                            strnlen(options->boot.text, sizeof options->boot.text)};
    return hash_bytes(id.length > 0 ? &public_seed : &options->seed, id) | 1;
}

struct core *core_new(const struct core_options *options)
{
    struct core *core = calloc(1, sizeof *core);
    if (!core)
        return NULL;
    core->seed = options->seed;
    core->memory.limit_each = options->max_memory;
    core->memory.limit_total = options->max_total_memory;
    core->used = options->used;
    core->is_fleet = options->is_fleet;
    core->boot_digest = digest_of_boot(options);
    core->first_serial = options->used.serial;
    table_init(&core->spaces, offsetof(struct space, key), &core->seed);
    slab_pool_init(&core->memory.slabs);
    unsaved_init(&core->unsaved);
    timeline_start(&core->time, &options->boot, options->anchor, &options->kernel);
    core->started_far_back = timeline_advance(&core->time, &options->kernel) == WALL_FAR_BACK;
    core->started = core->time.now;
    core->stopped = options->anchor ? options->anchor->now : core->started;
    if (options->machine.bytes)
        core->machine = (struct hash_seed){{hash_bytes(&public_seed, options->machine), 0}};
    return core;
}

static void free_queue(void *queue)
{
    lane_destroy_all(queue);
    queue_destroy(queue);
}

/* The table has only the oldest of a name's ring. */
static void free_withdrawn(void *oldest)
{
    struct list *ring = &own_annex(oldest)->owned;
    while (!list_is_empty(ring))
        alloc_free(CONTAINER_OF(list_take_first(ring), struct annex, owned)->timer);
    alloc_free(oldest);
}

static void free_space(void *object)
{
    struct space *space = object;
    while (!list_is_empty(&space->owners))
        free(CONTAINER_OF(list_take_first(&space->owners), struct owner, link));
    table_free(&space->assigned, NULL);
    table_free(&space->timers, alloc_free);
    table_free(&space->withdrawn, free_withdrawn);
    table_free(&space->groups, group_destroy);
    table_free(&space->clocks, clock_destroy);
    table_free(&space->queues, free_queue);
    table_free(&space->policies, free);
    table_free(&space->workers, worker_destroy);
    table_free(&space->slots, free);
    table_free(&space->heads, free);
    table_free(&space->hosts, free);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        clock_destroy(space->kernel_clocks[clock]);
        heap_free(&space->waking[clock]);
    }
    heap_free(&space->scaled_clocks);
    heap_free(&space->retained);
    heap_free(&space->job_deadlines);
    heap_free(&space->watches);
    heap_free(&space->queue_deadlines);
    quota_refund(&space->quota, space->quota.used);
    free(space);
}

static struct space *new_space(struct core *core)
{
    struct space *space = calloc(1, sizeof *space);
    if (!space)
        return NULL;
    space->core = core;
    space->quota.pool = &core->memory;
    space->quiet_until = -NEVER;
    space->serial = core->first_serial;
    space->last_job_number = core->first_serial;
    table_init(&space->timers, offsetof(struct timer, name), &core->seed);
    table_init(&space->withdrawn, offsetof(struct timer, name), &core->seed);
    table_init(&space->groups, offsetof(struct group, name), &core->seed);
    table_init(&space->clocks, offsetof(struct clock, name), &core->seed);
    table_init(&space->queues, offsetof(struct queue, name), &core->seed);
    table_init(&space->policies, offsetof(struct policy, key), &core->seed);
    table_init(&space->workers, offsetof(struct worker, post), &core->seed);
    table_init(&space->assigned, offsetof(struct job, number), &core->seed);
    table_init(&space->slots, offsetof(struct slot, number), &core->seed);
    table_init(&space->heads, offsetof(struct head, name), &core->seed);
    table_init(&space->hosts, offsetof(struct host, name), &core->seed);
    list_init(&space->telling);
    list_init(&space->unreleased);
    list_init(&space->unsaved);
    list_init(&space->open_jobs);
    list_init(&space->ready_queues);
    list_init(&space->owners);
    list_init(&space->departed);
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        space->kernel_clocks[clock] = clock_new_kernel(space, clock);
        if (!space->kernel_clocks[clock]) {
            free_space(space);
            return NULL;
        }
    }
    return space;
}

/* Finishes what is half cleared up, after which free_space need not unlink anything. */
static void wind_up(struct space *space)
{
    do
        step_clear_events(space);
    while (step_clear_up(space));
}

void core_free(struct core *core)
{
    if (!core)
        return;
    struct table_cursor cursor = {0};
    for (struct space *space; (space = table_next(&core->spaces, &cursor));)
        wind_up(space);
    for (struct record record; record_take(&core->unsaved, &record);)
        continue;
    table_free(&core->spaces, free_space);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        heap_free(&core->wakes[clock]);
        heap_free(&core->waking[clock]);
    }
    slab_pool_free(&core->memory.slabs);
    free(core);
}

void core_redate(struct core *core, enum sweep_action action)
{
    struct table_cursor cursor = {0};
    for (struct space *space; (space = table_next(&core->spaces, &cursor));) {
        sweep_begin_redating(space, action);
        step_settle(space);
    }
}

void core_advance(struct core *core, const struct readings *kernel)
{
    const enum wall_change change = timeline_advance(&core->time, kernel);
    if (change == WALL_STEADY)
        return;
    core->unsaved.anchor_is_stale = true;
    if (change != WALL_STEPPED)
        core_redate(core, change == WALL_FAR_BACK ? SWEEP_REWIND : SWEEP_REDATE);
}

void core_note_stall(struct core *core, nanos length)
{
    core->stalled += length;
}

static nanos first_wake(const struct core *core, enum kernel_clock clock)
{
    const bool must_wait = clock == KERNEL_REALTIME && !core->time.wall_is_set;
    return must_wait ? NEVER : heap_first_key(&core->wakes[clock]);
}

nanos core_deadline(const struct core *core, enum kernel_clock clock)
{
    const nanos wake = nanos_min(first_wake(core, clock), timeline_unset_until(&core->time, clock));
    return wake == NEVER ? NEVER : nanos_subtract(wake, core->time.offset.of[clock]);
}

nanos core_waking_deadline(const struct core *core, enum kernel_clock clock)
{
    const nanos time = heap_first_key(&core->waking[clock]);
    if (time == NEVER || (clock == KERNEL_REALTIME && !core->time.wall_is_set))
        return NEVER;
    return nanos_subtract(time, core->time.offset.of[clock]);
}

struct space *core_take_due_space(struct core *core)
{
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        if (!is_due(first_wake(core, clock), core_now(core, clock)))
            continue;
        struct heap_node *wakes = heap_first(&core->wakes[clock]) - clock;
        for (int each = 0; each < KERNEL_CLOCK_COUNT; each++)
            heap_move(&core->wakes[each], &wakes[each], NEVER);
        return CONTAINER_OF(wakes, struct space, wakes);
    }
    return NULL;
}

static struct table_key key_for(const struct core *core, const struct space_key *key)
{
    return table_key(&core->spaces, (struct text){(const char *)key, sizeof *key});
}

struct space *core_space(struct core *core, struct space_key key)
{
    struct space *space = table_lookup(&core->spaces, key_for(core, &key));
    if (space)
        return space;

    int reserved = 0;
    while (reserved < KERNEL_CLOCK_COUNT &&
           heap_reserve_both(&core->wakes[reserved], &core->waking[reserved]))
        reserved++;
    space = reserved == KERNEL_CLOCK_COUNT ? new_space(core) : NULL;
    if (!space) {
        while (reserved-- > 0) {
            heap_unreserve(&core->wakes[reserved]);
            heap_unreserve(&core->waking[reserved]);
        }
        return NULL;
    }
    table_label(&core->spaces, space, key_for(core, &key));
    table_insert(&core->spaces, &space->link);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        heap_push(&core->wakes[clock], &space->wakes[clock], NEVER);
        heap_push(&core->waking[clock], &space->alarms[clock], NEVER);
    }
    return space;
}

bool core_forget_space(struct core *core, struct space *space)
{
    if (!space_is_unused(space))
        return false;
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        heap_remove(&core->wakes[clock], &space->wakes[clock]);
        heap_unreserve(&core->wakes[clock]);
        heap_remove(&core->waking[clock], &space->alarms[clock]);
        heap_unreserve(&core->waking[clock]);
    }
    table_remove(&core->spaces, &space->link);
    free_space(space);
    return true;
}

void core_set_account(struct space *space, struct text account, bool is_held)
{
    snprintf(space->account, sizeof space->account, "%.*s", (int)account.length,
             account.bytes ? account.bytes : "");
    space->is_held = is_held;
    unsaved_add_account(space);
    step_settle(space);
}
