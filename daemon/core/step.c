#include "daemon/core/step.h"

#include <stdlib.h>

#include "daemon/core/fire.h"
#include "daemon/core/internal.h"
#include "daemon/core/parts.h"

struct space *step_new_space(struct core *core)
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
    list_init(&space->open_jobs);
    list_init(&space->ready_queues);
    list_init(&space->owners);
    list_init(&space->departed);
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        space->kernel_clocks[clock] = clock_new_kernel(space, clock);
        if (!space->kernel_clocks[clock]) {
            step_free_space(space);
            return NULL;
        }
    }
    return space;
}

bool step_clear_up(struct space *space)
{
    if (list_is_empty(&space->departed))
        return false;
    owner_clear_some(CONTAINER_OF(space->departed.next, struct owner, link));
    return true;
}

void step_wind_up(struct space *space)
{
    do
        timer_clear_events(space);
    while (step_clear_up(space));
}

void step_free_space(struct space *space)
{
    while (!list_is_empty(&space->owners))
        free(CONTAINER_OF(list_take_first(&space->owners), struct owner, link));
    table_free(&space->assigned, NULL);
    table_free(&space->timers, parts_destroy);
    table_free(&space->withdrawn, parts_destroy);
    table_free(&space->groups, group_destroy);
    table_free(&space->clocks, clock_destroy);
    table_free(&space->queues, queue_destroy);
    table_free(&space->policies, free);
    table_free(&space->workers, free);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        clock_destroy(space->kernel_clocks[clock]);
        heap_free(&space->waking[clock]);
    }
    heap_free(&space->scaled_clocks);
    heap_free(&space->retained);
    heap_free(&space->job_deadlines);
    quota_refund(&space->quota, space->quota.used);
    free(space);
}

/* The kinds of work take turns, so that a backlog of one does not starve the others. */
enum duty {
    DUTY_BOOTTIME = KERNEL_BOOTTIME,
    DUTY_MONOTONIC = KERNEL_MONOTONIC,
    DUTY_REALTIME = KERNEL_REALTIME,
    DUTY_SCALED_CLOCKS,
    DUTY_ASSIGN,
    DUTY_JOB_DEADLINES,
    DUTY_RETAINED,
    DUTY_CLEAR_UP,
    DUTY_COUNT,
};

static bool has_due(const struct space *space, const struct heap *heap, enum kernel_clock clock)
{
    return is_due(heap_first_key(heap), core_now(space->core, clock));
}

static bool fire_on_kernel_clock(struct space *space, enum kernel_clock kind)
{
    struct clock *clock = space->kernel_clocks[kind];
    if (!has_due(space, &clock->due, kind) ||
        (kind == KERNEL_REALTIME && !space->core->time.wall_is_set))
        return false;
    fire_first(clock);
    return true;
}

static bool do_duty(struct space *space, enum duty duty)
{
    switch (duty) {
    case DUTY_SCALED_CLOCKS:
        if (!has_due(space, &space->scaled_clocks, KERNEL_BOOTTIME))
            return false;
        fire_first(CONTAINER_OF(heap_first(&space->scaled_clocks), struct clock, wake));
        return true;
    case DUTY_ASSIGN:
        return queue_assign_one(space);
    case DUTY_JOB_DEADLINES:
        if (!has_due(space, &space->job_deadlines, KERNEL_MONOTONIC))
            return false;
        job_reach_deadline(CONTAINER_OF(heap_first(&space->job_deadlines), struct job, node));
        return true;
    case DUTY_RETAINED:
        if (!has_due(space, &space->retained, KERNEL_BOOTTIME))
            return false;
        timer_remove(CONTAINER_OF(heap_first(&space->retained), struct details, node)->timer);
        return true;
    case DUTY_CLEAR_UP:
        if (step_clear_up(space))
            return true;
        if (!space->redating.is_active)
            return false;
        sweep_step(&space->redating);
        return true;
    default:
        return fire_on_kernel_clock(space, (enum kernel_clock)duty);
    }
}

bool step_once(struct space *space)
{
    for (uint32_t tried = 0; tried < DUTY_COUNT; tried++)
        if (do_duty(space, space->next_duty++ % DUTY_COUNT))
            return true;
    return false;
}

static void set_alarm(struct space *space, enum kernel_clock clock)
{
    const struct readings *now = &space->core->time.now;
    nanos time = heap_first_key(&space->waking[clock]);
    if (time != NEVER && space->quiet_until > now->of[KERNEL_BOOTTIME]) {
        const struct readings *lead = &space->core->time.lead;
        time = nanos_max(
            time, nanos_add(space->quiet_until, lead->of[KERNEL_BOOTTIME] - lead->of[clock]));
    }
    heap_move(&space->core->waking[clock], &space->alarms[clock], time);
}

void step_settle(struct space *space)
{
    nanos wakes[KERNEL_CLOCK_COUNT];
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        wakes[clock] = heap_first_key(&space->kernel_clocks[clock]->due);
    wakes[KERNEL_MONOTONIC] =
        nanos_min(wakes[KERNEL_MONOTONIC], heap_first_key(&space->job_deadlines));
    wakes[KERNEL_BOOTTIME] =
        nanos_min(wakes[KERNEL_BOOTTIME], nanos_min(heap_first_key(&space->scaled_clocks),
                                                    heap_first_key(&space->retained)));
    if (!list_is_empty(&space->ready_queues) || !list_is_empty(&space->departed) ||
        space->redating.is_active)
        wakes[KERNEL_BOOTTIME] = core_now(space->core, KERNEL_BOOTTIME);

    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        heap_move(&space->core->wakes[clock], &space->wakes[clock], wakes[clock]);
    set_alarm(space, KERNEL_BOOTTIME);
    set_alarm(space, KERNEL_REALTIME);
}
