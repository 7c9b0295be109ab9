#include "daemon/core/lifecycle/close.h"

#include "daemon/core/lifecycle/drop.h"
#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/lifecycle/overlap.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"

static struct timer *successor_of(const struct timer *withdrawn)
{
    return table_find(&timer_space(withdrawn)->timers, timer_name(withdrawn));
}

struct timer *close_heir_of(struct job *job)
{
    struct timer *successor = job->timer->withdrawn ? successor_of(job->timer) : NULL;
    return successor && timer_policy(successor) ? alloc_job(successor)->timer : job->timer;
}

static void go_on(struct timer *timer)
{
    if (timer->details->extras)
        timer->details->extras->is_crowded = false;
    if (timer->missed == MISSED_SKIP && !timer_is_spent(timer) && heaps_may_fire(timer)) {
        drop_stale_behind_job(timer);
        if (timer_is_spent(timer)) {
            retire_or_enqueue(timer);
            return;
        }
    }
    heaps_enqueue(timer);
}

void close_withdrawn(struct job *job)
{
    struct timer *timer = job->timer;
    struct timer *successor = successor_of(timer);
    job_enter(job, JOB_NONE, 0);
    retire_remove(timer);
    timer->has_heir = true;
    if (!successor || timer_state(successor) != TIMER_WAITING)
        return;
    job_reconsider(timer_job(successor));
    if (timer_policy(successor)->key.terms.overlap > 1)
        go_on(successor);
}

enum fate {
    FATE_SUCCEEDED,
    FATE_GIVEN_UP,
    FATE_SKIPPED,
};

static void close_job(struct job *job, enum fate fate)
{
    struct timer *timer = overlap_hand_over(job);
    const uint64_t cause = fate == FATE_SUCCEEDED ? job->firing.seq : 0;
    if (fate == FATE_GIVEN_UP && !timer_is_discarded(timer))
        space_emit(timer_space(timer), EVENT_FAILED, timer);
    if (timer->withdrawn) {
        follow_announce(timer, cause, !cause);
        close_withdrawn(job);
        return;
    }
    if (timer->details->extras && job_terms_of(job)->max_age == NO_PERIOD)
        timer->details->extras->alerts.has_reported_overdue = false;
    const bool was_spent = timer_is_spent(timer);
    schedule_rest(timer);
    const bool is_spent = timer_is_spent(timer);
    if (is_spent && (!was_spent || fate == FATE_SKIPPED))
        space_emit(timer_space(timer), EVENT_EXPIRED, timer);
    job_enter(job, fate == FATE_GIVEN_UP && is_spent ? JOB_FAILED : JOB_NONE, 0);
    follow_announce(timer, cause, !cause);
    if (is_spent && fate != FATE_GIVEN_UP)
        retire_finish(timer);
    else
        go_on(timer);
}

void close_after_run(struct job *job, bool ok)
{
    close_job(job, ok ? FATE_SUCCEEDED : FATE_GIVEN_UP);
}

void close_as_skip(struct job *job, enum skip_reason reason)
{
    struct timer *heir = close_heir_of(job);
    const struct firing *firing = &job->firing;
    const bool is_kept_by_heir =
        !timer_is_discarded(job->timer) || history_takes_others_runs(timer_job(heir));
    drop_record(
        is_kept_by_heir ? heir : job->timer,
        (struct skip){timer_id(job->timer), firing->seq, firing->count, firing->due, reason});
    if (reason == SKIP_NOT_STARTED || reason == SKIP_DECLINED)
        timer_job(heir)->history.is_unstarted = reason == SKIP_NOT_STARTED;
    unsaved_add_timer(heir);
    close_job(job, FATE_SKIPPED);
}

void close_unstarted(struct job *job)
{
    const struct core *core = job_space(job)->core;
    const nanos ended = nanos_add(core_now(core, KERNEL_BOOTTIME), watch_grace(job->timer));
    const bool was_down =
        ended > core->stopped.of[KERNEL_BOOTTIME] && ended <= core->started.of[KERNEL_BOOTTIME];
    close_as_skip(job, was_down                          ? SKIP_LATE
                       : withdrawn_hold_back(job->timer) ? SKIP_BUSY
                                                         : SKIP_NOT_STARTED);
}
