#include "daemon/core/lifecycle/retire.h"

#include <assert.h>

#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/withdrawn.h"

void retire_detach(struct timer *timer)
{
    heaps_dequeue(timer);
    heaps_unreserve(timer);
    group_leave(timer);
    timer->has_heir = false;
    if (!timer_has_annex(timer))
        return;
    list_remove(&own_annex(timer)->owned);
    own_annex(timer)->owner = NULL;
    if (timer->details->extras) {
        list_remove(&timer->details->extras->following);
        list_remove(&timer->details->extras->unreleased);
    }
}

void retire_withdraw(struct timer *timer)
{
    struct space *space = timer_space(timer);
    retire_detach(timer);
    history_clear(alloc_job(timer));
    while (timer_backlog(timer))
        backlog_take_first(timer_backlog(timer), &space->quota);
    /* Its own clock may now be deleted. */
    timer->clock = space->kernel_clocks[KERNEL_BOOTTIME];
    withdrawn_add(timer);
    watch_arm(timer);
}

void retire_remove(struct timer *timer)
{
    struct space *space = timer_space(timer);
    struct job *job = timer_job(timer);
    if (timer->withdrawn) {
        withdrawn_remove(timer);
    } else {
        /* The bucket comes from memory while the heap is being mended. */
        table_prefetch(&space->timers, timer->link.hash);
        heaps_dequeue(timer);
        table_remove(&space->timers, &timer->link);
    }
    if (job && job->state == JOB_ASSIGNED) {
        retire_withdraw(timer);
        timer->spec_changed = true;
        unsaved_add_timer(timer);
        return;
    }
    if (!timer->withdrawn)
        retire_detach(timer);
    timer->is_gone = true;
    if (job && job->state != JOB_NONE)
        job_enter(job, JOB_NONE, 0);
    heaps_unreserve_watch(timer);
    space->core->unsaved.durable_timers -= timer_is_durable(timer);
    space->core->unsaved.removals += timer_is_durable(timer);
    unsaved_add_timer(timer);
    assert(space->ended_count < EVENTS_PER_CALL);
    space->ended[space->ended_count++] = timer;
}

uint32_t retire_discard(struct timer *timer, enum revocation_reason reason)
{
    uint32_t running = 0;
    for (struct timer *overlap; (overlap = withdrawn_first_overlap(timer));) {
        overlap->details->extras->is_overlap = false;
        if (timer_job(overlap)->state != JOB_ASSIGNED) {
            retire_remove(overlap);
            overlap->has_heir = true;
            continue;
        }
        job_revoke(timer_job(overlap), reason);
        unsaved_add_timer(overlap);
        running++;
    }
    job_revoke(timer_job(timer), reason);
    retire_remove(timer);
    return running + timer->withdrawn;
}

uint32_t retire_cancel(struct timer *timer)
{
    space_emit(timer_space(timer), EVENT_CANCELLED, timer);
    return retire_discard(timer, REVOKED_CANCELLED);
}

void retire_finish(struct timer *timer)
{
    const nanos retain = timer_retain(timer);
    if (retain == 0) {
        retire_remove(timer);
        timer->has_heir = timer_policy(timer) && timer_space(timer)->heads.count > 0;
        return;
    }
    heaps_retain_until(timer, nanos_add(space_boottime(timer_space(timer)), retain));
    watch_arm(timer);
    unsaved_add_timer(timer);
}

void retire_or_enqueue(struct timer *timer)
{
    unsaved_add_timer(timer);
    if (!timer_is_spent(timer)) {
        heaps_enqueue(timer);
        return;
    }
    space_emit(timer_space(timer), EVENT_EXPIRED, timer);
    if (timer_state(timer) == TIMER_WAITING) {
        heaps_enqueue(timer);
        return;
    }
    follow_announce(timer, 0, 0);
    retire_finish(timer);
}
