#include "daemon/core/requests/step.h"

#include <stdlib.h>

#include "daemon/core/lifecycle/assign.h"
#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

static void bury(struct timer *timer)
{
    alloc_strip(timer);
    if (!timer->is_unsaved) {
        alloc_free(timer);
        return;
    }
    /* It stays on the unsaved list as its own tombstone, and may outlast its clock there. */
    timer->clock = timer_space(timer)->kernel_clocks[KERNEL_BOOTTIME];
    timer->is_buried = true;
}

void step_clear_events(struct space *space)
{
    space->event_count = 0;
    while (space->ended_count > 0)
        bury(space->ended[--space->ended_count]);
}

static void clear_worker_some(struct worker *worker)
{
    if (worker->prefetch > 0)
        worker_stop(worker);
    else
        attempt_lose_worker(CONTAINER_OF(worker->jobs.next, struct job, with_worker));
}

static void clear_owner_some(struct owner *owner)
{
    struct fault unused;
    /* Owners take turns, so that one with little is not kept waiting by one with much. */
    list_append(&owner->space->departed, &owner->link);
    if (owner->sweep.is_active) {
        sweep_step(&owner->sweep);
    } else if (!list_is_empty(&owner->timers)) {
        retire_cancel(CONTAINER_OF(owner->timers.next, struct details, owned)->timer);
    } else if (!list_is_empty(&owner->workers)) {
        clear_worker_some(CONTAINER_OF(owner->workers.next, struct worker, owned));
    } else if (!list_is_empty(&owner->clocks)) {
        sweep_begin_clock_delete(&owner->sweep,
                                 CONTAINER_OF(owner->clocks.next, struct clock, owned), &unused);
    } else if (!list_is_empty(&owner->pauses)) {
        struct share *share = CONTAINER_OF(owner->pauses.next, struct share, owned);
        struct group *group = share->group;
        if (group_drop_share(share))
            sweep_begin_unpausing(&owner->sweep, group, SWEEP_FOLLOW_GROUP);
    } else {
        list_remove(&owner->link);
        free(owner);
    }
}

bool step_clear_up(struct space *space)
{
    if (list_is_empty(&space->departed))
        return false;
    clear_owner_some(CONTAINER_OF(space->departed.next, struct owner, link));
    return true;
}

bool step_assign(struct space *space)
{
    return assign_one(space);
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
        return assign_one(space);
    case DUTY_JOB_DEADLINES:
        if (!has_due(space, &space->job_deadlines, KERNEL_MONOTONIC))
            return false;
        attempt_reach_deadline(CONTAINER_OF(heap_first(&space->job_deadlines), struct job, node));
        return true;
    case DUTY_RETAINED:
        if (!has_due(space, &space->retained, KERNEL_BOOTTIME))
            return false;
        retire_remove(CONTAINER_OF(heap_first(&space->retained), struct details, node)->timer);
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
