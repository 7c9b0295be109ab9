#include "daemon/core/lifecycle/redate.h"

#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/schedule.h"

static nanos nominal_of(const struct timer *timer)
{
    return nanos_subtract(timer->due, timer_annex(timer)->lag);
}

static struct next as_if_set_now(const struct timer *timer, nanos now)
{
    if (timer_has_calendar(timer))
        return schedule_aim_at_date(timer, now);
    if (timer_rare(timer)->start != NO_START && !timer->begun)
        return schedule_aim_at_start(timer);
    return schedule_aim(timer, now, nanos_add(now, timer->span - timer_annex(timer)->lag));
}

/* The first time after `now` that keeps the period's phase. */
static struct next same_phase(const struct timer *timer, nanos now)
{
    const nanos every = timer->details->every;
    const nanos ahead = nanos_subtract(nominal_of(timer), now);
    const nanos nominal = now + (ahead - 1) % every + 1;
    return schedule_aim(timer, nominal - every, nominal);
}

/* The calendar's next date under its zone's present rules, never one that has had its turn. */
static struct next date_by_zone(const struct timer *timer, nanos now)
{
    const nanos since = nanos_subtract(timer->due, timer->span);
    struct next next = schedule_aim_at_date(timer, nanos_max(now, since));
    next.span = nanos_subtract(next.due, since);
    return next;
}

static bool find_new_place(const struct timer *timer, bool rewind, struct next *next)
{
    const nanos now = clock_now(timer->clock);
    const bool has_dates = timer_has_calendar(timer);
    if (timer->undated) {
        *next = as_if_set_now(timer, now);
        return true;
    }
    if (rewind && timer_rest(timer) != NO_PERIOD && timer->due != NEVER &&
        (timer->begun || timer->start != START_AT)) {
        *next = as_if_set_now(timer, now);
        return nominal_of(timer) > now;
    }
    if (!timer_repeats(timer) || nominal_of(timer) <= now)
        return false;

    if (rewind && !has_dates && timer->begun)
        *next = same_phase(timer, now);
    else if (rewind && timer->start != START_AT)
        *next = as_if_set_now(timer, now);
    else if (has_dates && !timer->shifted)
        *next = date_by_zone(timer, now);
    else
        return false;
    return !next->exists || next->due - next->lag != nominal_of(timer);
}

void redate_timer(struct timer *timer, bool rewind)
{
    struct next next;
    struct backlog *backlog = rewind ? timer_backlog(timer) : NULL;
    if (backlog) {
        /* What had come stays due, though the clock now says otherwise. */
        for (struct owed *owed = backlog_first(backlog); owed <= backlog_last(backlog); owed++)
            owed->due = nanos_min(owed->due, clock_now(timer->clock));
        backlog->has_changed = true;
        retire_or_enqueue(timer);
    }
    if (timer->exhausted || !timer_space(timer)->core->time.wall_is_set ||
        !find_new_place(timer, rewind, &next))
        return;
    timer->undated = false;
    schedule_set_next(timer, next);
    retire_or_enqueue(timer);
}
