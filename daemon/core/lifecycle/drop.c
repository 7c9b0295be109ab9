#include "daemon/core/lifecycle/drop.h"

#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/job.h"

void drop_record(struct timer *timer, struct skip skip)
{
    struct job *job = alloc_job(timer);
    history_add_skip(job, skip);
    job_queue(job)->counts.skipped += skip.count;
    space_emit(timer_space(timer), EVENT_SKIPPED, timer)->skip = skip;
    unsaved_add_timer(timer);
}

static void account(struct timer *timer, const struct owed *owed)
{
    if (!timer_policy(timer) || owed->count == 0)
        return;
    /* With `rest`, no job will end to begin the next wait. */
    if (timer->due == NEVER && !timer_backlog(timer) && timer_state(timer) != TIMER_WAITING)
        schedule_rest(timer);
    drop_record(timer, (struct skip){timer_id(timer), owed->seq, owed->count,
                                     clock_public_time(timer->clock, owed->due), owed->reason});
    follow_announce(timer, 0, owed->count);
}

void drop_stretch(struct timer *timer, const struct stretch *stretch, enum skip_reason reason)
{
    if (timer_policy(timer))
        alloc_job(timer);
    schedule_drop(timer, stretch);
    account(timer, &(struct owed){.seq = timer_details(timer)->seq,
                                  .count = stretch->count,
                                  .due = stretch->last_due,
                                  .reason = reason});
}

static struct owed take_first(struct timer *timer)
{
    const struct owed owed = backlog_take_first(timer_backlog(timer), &timer_space(timer)->quota);
    struct backlog *rest = timer_backlog(timer);
    *(rest ? &backlog_first(rest)->skipped : &timer->details->skipped) += owed.skipped + owed.count;
    if (rest)
        rest->has_changed = true;
    alloc_trim(timer);
    return owed;
}

void drop_first_owed(struct timer *timer)
{
    const struct owed owed = take_first(timer);
    account(timer, &owed);
}

void drop_last_owed(struct timer *timer)
{
    struct backlog *backlog = timer_backlog(timer);
    const struct owed owed = *backlog_last(backlog);
    backlog->count--;
    backlog->has_changed = true;
    timer->details->skipped += owed.skipped + owed.count;
    alloc_trim(timer);
    account(timer, &owed);
}

static bool is_stale(const struct backlog *backlog, nanos oldest_kept)
{
    return backlog && backlog_first(backlog)->reason == SKIP_NONE &&
           backlog_first(backlog)->due < oldest_kept;
}

bool drop_stale(struct timer *timer, nanos time, enum skip_reason reason)
{
    if (timer->missed != MISSED_SKIP)
        return false;
    const nanos oldest_kept = nanos_subtract(time, timer_grace(timer));
    struct owed all = {0};
    while (is_stale(timer_backlog(timer), oldest_kept)) {
        const uint64_t before = all.count;
        all = take_first(timer);
        all.count += before;
    }
    all.reason = reason;
    account(timer, &all);
    if (timer_backlog(timer) || timer->exhausted || timer->due >= oldest_kept)
        return all.count > 0;
    const struct stretch stale = schedule_stretch(timer, oldest_kept - 1, UINT64_MAX);
    drop_stretch(timer, &stale, reason);
    return true;
}

void drop_stale_behind_job(struct timer *timer)
{
    if (timer->missed != MISSED_SKIP || timer_is_stopped(timer) || !schedule_is_in_force(timer))
        return;
    const struct core *core = timer_space(timer)->core;
    const nanos now = clock_now(timer->clock);
    /* It is not to blame for the time when the daemon was down. */
    if (timer->clock->kind == KERNEL_OWNED) {
        const nanos boottime = core_now(core, KERNEL_BOOTTIME);
        drop_stale(timer, now - (boottime - core->stopped.of[KERNEL_BOOTTIME]), SKIP_BUSY);
        drop_stale(timer, now - (boottime - core->started.of[KERNEL_BOOTTIME]), SKIP_LATE);
    }
    drop_stale(timer, now, SKIP_BUSY);
}
