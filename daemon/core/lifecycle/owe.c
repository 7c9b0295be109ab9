#include "daemon/core/lifecycle/owe.h"

#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"

struct move {
    struct timer *timer;
    struct timer *into;
    enum skip_reason reason;
    bool is_from_pause;
};

static void add(const struct move *move, struct backlog *backlog, const struct stretch *stretch)
{
    struct timer *timer = move->timer;
    schedule_pass(timer, stretch);
    backlog_add(
        backlog, &timer_space(timer)->quota,
        (struct owed){
            .seq = timer->details->seq,
            .count = stretch->count,
            .skipped = timer->details->skipped,
            .due = nanos_add(stretch->last_due, clock_now(move->into->clock) - timer_now(timer)),
            .reason = move->reason,
            .is_from_pause = move->is_from_pause,
        });
    timer->details->skipped = 0;
}

static bool move_until(const struct move *move, nanos time)
{
    struct timer *timer = move->timer;
    if (timer->exhausted || !is_due(timer->due, time) || !schedule_is_in_force(timer))
        return true;
    struct backlog *backlog = alloc_backlog(move->into);
    if (!backlog)
        return false;
    const uint64_t count = schedule_stretch(timer, time, UINT64_MAX).count;
    const uint64_t most = backlog->count < LIMIT_BACKLOG ? LIMIT_BACKLOG - backlog->count : 1;
    uint64_t entries = timer->missed != MISSED_ALL || move->reason != SKIP_NONE ? 1
                       : count < most                                           ? count
                                                                                : most;
    /* At a memory limit they fire as one, with their count. */
    if (!backlog_reserve(backlog, &timer_space(timer)->quota, entries))
        entries = 1;
    for (uint64_t together = count - entries + 1; entries > 0; entries--, together = 1) {
        const struct stretch stretch = schedule_stretch(timer, time, together);
        add(move, backlog, &stretch);
    }
    return true;
}

bool owe_until(struct timer *timer, struct timer *into, nanos time)
{
    const struct move move = {timer, into, SKIP_NONE, false};
    /* Those past their grace get an entry of their own, so that they are still dropped. */
    const nanos stale = nanos_subtract(timer_now(timer), timer_grace(timer)) - 1;
    return (timer->missed != MISSED_SKIP || move_until(&move, nanos_min(stale, time))) &&
           move_until(&move, time);
}

bool owe_pause_until(struct timer *timer, struct timer *into, nanos time)
{
    const struct move move = {timer, into,
                              schedule_fires_on_resume(timer) ? SKIP_NONE : SKIP_PAUSED, true};
    return !timer_is_stopped(timer) || !schedule_keeps_dates(timer) || move_until(&move, time - 1);
}

bool owe_pause(struct timer *timer, struct timer *into)
{
    return owe_pause_until(timer, into, clock_now(timer->clock));
}

bool owe_all(struct timer *timer, struct timer *into)
{
    const nanos now = timer_now(timer);
    if (!owe_pause(timer, into) || !owe_until(timer, into, now))
        return false;
    const bool is_delayed = !timer->shifted && timer_annex(timer)->lag > 0 &&
                            nanos_subtract(timer->due, timer_annex(timer)->lag) <= now;
    return !is_delayed || owe_until(timer, into, timer->due);
}
