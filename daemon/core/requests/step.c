#include "daemon/core/requests/step.h"

#include <stdlib.h>

#include "daemon/core/lifecycle/assign.h"
#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/close.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/lifecycle/report.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/withdrawn.h"

static void bury(struct timer *timer)
{
    timer->node.rank = timer_row_id(timer);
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
        retire_cancel(CONTAINER_OF(owner->timers.next, struct annex, owned)->timer);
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
    if (list_is_empty(&space->ready_queues) || space->is_held)
        return false;
    assign_one(space);
    return true;
}

/* The kinds of work take turns, so that a backlog of one does not starve the others. */
enum duty {
    DUTY_BOOTTIME = KERNEL_BOOTTIME,
    DUTY_MONOTONIC = KERNEL_MONOTONIC,
    DUTY_REALTIME = KERNEL_REALTIME,
    DUTY_SCALED_CLOCKS,
    DUTY_ASSIGN,
    DUTY_JOB_DEADLINES,
    DUTY_RARE,
    DUTY_CLEAR_UP,
    DUTY_COUNT,
};

static bool has_due(const struct space *space, const struct heap *heap, enum kernel_clock clock)
{
    return is_due(heap_first_key(heap), core_now(space->core, clock));
}

static void reach_watch(struct timer *timer)
{
    const bool has_grace = watch_has_grace(timer) && timer_job(timer)->state != JOB_ASSIGNED;
    if (has_grace && watch_grace(timer) <= 0) {
        close_unstarted(timer_job(timer));
        return;
    }
    if (watch_needs_report(timer) && !report_overdue(timer)) {
        watch_put_off(timer);
        return;
    }
    /* Its grace has been put off by a hold. */
    if (has_grace)
        unsaved_add_timer(timer);
    watch_arm(timer);
}

static bool has_rare_duty(const struct space *space)
{
    return follow_has_work(space) || has_due(space, &space->queue_deadlines, KERNEL_BOOTTIME) ||
           has_due(space, &space->watches, KERNEL_BOOTTIME) ||
           has_due(space, &space->retained, KERNEL_BOOTTIME);
}

/* Followers go first, and a queue's hold ends before the graces that it puts off are looked at. */
static void do_rare_duty(struct space *space)
{
    if (follow_has_work(space)) {
        /* In every other round, which leaves half of the firings to whatever else is due. */
        if (space->next_duty / DUTY_COUNT % 2 == 0)
            follow_step(space);
    } else if (has_due(space, &space->queue_deadlines, KERNEL_BOOTTIME)) {
        flow_reach_deadline(
            CONTAINER_OF(heap_first(&space->queue_deadlines), struct queue, deadline));
    } else if (has_due(space, &space->watches, KERNEL_BOOTTIME)) {
        reach_watch(CONTAINER_OF(heap_first(&space->watches), struct extras, watch)->annex->timer);
    } else {
        retire_remove(CONTAINER_OF(heap_first(&space->retained), struct annex, node)->timer);
    }
}

static unsigned bit_if(bool is_pending, enum duty duty)
{
    return (unsigned)is_pending << duty;
}

static unsigned bit_of_clock(const struct space *space, enum kernel_clock clock)
{
    return bit_if(has_due(space, &space->kernel_clocks[clock]->due, clock), (enum duty)clock);
}

/* A bit for each duty that has work. */
static unsigned pending_duties(const struct space *space)
{
    const nanos lease_end = heap_first_key(&space->job_deadlines);
    return bit_of_clock(space, KERNEL_BOOTTIME) | bit_of_clock(space, KERNEL_MONOTONIC) |
           (space->core->time.wall_is_set ? bit_of_clock(space, KERNEL_REALTIME) : 0) |
           bit_if(has_due(space, &space->scaled_clocks, KERNEL_BOOTTIME), DUTY_SCALED_CLOCKS) |
           bit_if(!list_is_empty(&space->ready_queues), DUTY_ASSIGN) |
           bit_if(is_due(lease_end, core_job_time(space->core)), DUTY_JOB_DEADLINES) |
           bit_if(has_rare_duty(space), DUTY_RARE) |
           bit_if(!list_is_empty(&space->departed) || space->redating.is_active, DUTY_CLEAR_UP);
}

static void do_duty(struct space *space, enum duty duty)
{
    if (duty < DUTY_SCALED_CLOCKS)
        fire_first(space->kernel_clocks[duty]);
    else if (duty == DUTY_SCALED_CLOCKS)
        fire_first(CONTAINER_OF(heap_first(&space->scaled_clocks), struct clock, wake));
    else if (duty == DUTY_ASSIGN)
        assign_one(space);
    else if (duty == DUTY_JOB_DEADLINES)
        attempt_reach_deadline(CONTAINER_OF(heap_first(&space->job_deadlines), struct job, node));
    else if (duty == DUTY_RARE)
        do_rare_duty(space);
    else if (!step_clear_up(space))
        sweep_step(&space->redating);
}

bool step_once(struct space *space)
{
    if (space->is_held)
        return step_clear_up(space);
    const unsigned pending = pending_duties(space);
    if (pending == 0)
        return false;
    /* Two rounds side by side, so that the next bit is found even if it is in the second. */
    const unsigned ahead = (pending | pending << DUTY_COUNT) >> space->next_duty % DUTY_COUNT;
    space->next_duty += (uint32_t)__builtin_ctz(ahead);
    do_duty(space, space->next_duty++ % DUTY_COUNT);
    return true;
}

static void set_alarm(struct space *space, enum kernel_clock clock)
{
    const struct readings *now = &space->core->time.now;
    nanos time = space->is_held ? NEVER : heap_first_key(&space->waking[clock]);
    if (time != NEVER && space->quiet_until > now->of[KERNEL_BOOTTIME]) {
        const struct readings *lead = &space->core->time.lead;
        time = nanos_max(
            time, nanos_add(space->quiet_until, lead->of[KERNEL_BOOTTIME] - lead->of[clock]));
    }
    heap_move(&space->core->waking[clock], &space->alarms[clock], time);
}

static nanos first_on_boottime(const struct space *space)
{
    if (!list_is_empty(&space->ready_queues) || follow_has_work(space) || space->redating.is_active)
        return space_boottime(space);
    return nanos_min(
        nanos_min(heap_first_key(&space->scaled_clocks), heap_first_key(&space->retained)),
        nanos_min(heap_first_key(&space->watches), heap_first_key(&space->queue_deadlines)));
}

void step_settle(struct space *space)
{
    nanos wakes[KERNEL_CLOCK_COUNT];
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        wakes[clock] = heap_first_key(&space->kernel_clocks[clock]->due);
    wakes[KERNEL_MONOTONIC] =
        nanos_min(wakes[KERNEL_MONOTONIC],
                  nanos_add(heap_first_key(&space->job_deadlines), space->core->stalled));
    wakes[KERNEL_BOOTTIME] = nanos_min(wakes[KERNEL_BOOTTIME], first_on_boottime(space));
    for (int clock = 0; space->is_held && clock < KERNEL_CLOCK_COUNT; clock++)
        wakes[clock] = NEVER;
    if (!list_is_empty(&space->departed))
        wakes[KERNEL_BOOTTIME] = space_boottime(space);

    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        heap_move(&space->core->wakes[clock], &space->wakes[clock], wakes[clock]);
    set_alarm(space, KERNEL_BOOTTIME);
    set_alarm(space, KERNEL_REALTIME);
}
