#include "daemon/core/lifecycle/retire.h"

#include <assert.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/job.h"

void retire_detach(struct timer *timer)
{
    heaps_dequeue(timer);
    heaps_unreserve(timer);
    group_leave(timer);
    timer->has_heir = false;
    if (!timer->has_details)
        return;
    list_remove(&timer->details->owned);
    timer->details->owner = NULL;
}

void retire_withdraw(struct timer *timer)
{
    struct space *space = timer_space(timer);
    retire_detach(timer);
    history_clear(timer_job(timer));
    /* Its own clock may now be deleted. */
    timer->clock = space->kernel_clocks[KERNEL_BOOTTIME];
    timer->withdrawn = true;
    table_insert(&space->withdrawn, &timer->link);
}

void retire_remove(struct timer *timer)
{
    struct space *space = timer_space(timer);
    struct job *job = timer_job(timer);
    struct table *table = timer->withdrawn ? &space->withdrawn : &space->timers;
    /* The bucket comes from memory while the heap is being mended. */
    table_prefetch(table, timer->link.hash);
    heaps_dequeue(timer);
    table_remove(table, &timer->link);
    if (job && job->state == JOB_ASSIGNED) {
        retire_withdraw(timer);
        timer->spec_changed = true;
        unsaved_add_timer(timer);
        return;
    }
    if (!timer->withdrawn)
        retire_detach(timer);
    if (job && job->state != JOB_NONE)
        job_enter(job, JOB_NONE, 0);
    space->core->unsaved.durable_timers -= timer_is_durable(timer);
    space->core->unsaved.removals += timer_is_durable(timer);
    timer->is_gone = true;
    unsaved_add_timer(timer);
    assert(space->ended_count < EVENTS_PER_CALL);
    space->ended[space->ended_count++] = timer;
}

void retire_cancel(struct timer *timer)
{
    space_emit(timer_space(timer), EVENT_CANCELLED, timer);
    job_revoke(timer_job(timer), REVOKED_CANCELLED);
    retire_remove(timer);
}

void retire_finish(struct timer *timer)
{
    const nanos retain = timer_details(timer)->terms.retain;
    if (retain == 0) {
        retire_remove(timer);
        return;
    }
    heaps_retain_until(timer,
                       nanos_add(core_now(timer_space(timer)->core, KERNEL_BOOTTIME), retain));
    unsaved_add_timer(timer);
}

void retire_or_enqueue(struct timer *timer)
{
    unsaved_add_timer(timer);
    if (!timer->exhausted) {
        heaps_enqueue(timer);
        return;
    }
    space_emit(timer_space(timer), EVENT_EXPIRED, timer);
    if (timer_state(timer) == TIMER_WAITING)
        heaps_enqueue(timer);
    else
        retire_finish(timer);
}
