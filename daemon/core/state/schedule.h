/* The arithmetic of occurrences: periods, calendars, jitter, `times` and `until`.
 *
 * An occurrence has a nominal time, from the period or the calendar, and a due time, which jitter
 * may put later. Each nominal time follows from the one before, so jitter never adds up. */
#pragma once

#include "daemon/core/state/timer.h"

/* Where a timer's next occurrence lies. */
struct next {
    nanos due;
    nanos lag;
    nanos span;
    bool exists;
};

/* Some occurrences in a row, starting with the next one. */
struct stretch {
    uint64_t count;
    nanos last_due;
    struct next after;
};

/* The occurrence with this nominal time, for a wait that started at `since`. */
struct next schedule_aim(const struct timer *timer, nanos since, nanos nominal);

/* The first date of its calendar after `since`. */
struct next schedule_aim_at_date(const struct timer *timer, nanos since);

/* The occurrence of a boot timer in this boot, which may have passed. */
struct next schedule_aim_at_boot(const struct timer *timer);

/* The first occurrence from now on of a timer with `start` and no calendar. */
struct next schedule_aim_at_start(const struct timer *timer);

/* The next occurrence of a timer that repeats, if it began to wait now. */
struct next schedule_aim_from_now(const struct timer *timer);

/* Whether its next occurrence is still the one that its own `after`, `at` or `start` placed. */
static inline bool schedule_is_before_first(const struct timer *timer)
{
    return (timer->start != START_EVERY || timer_rare(timer)->start != NO_START) && !timer->begun &&
           timer->due != NEVER;
}

/* Up to `most` occurrences that are due by `time`. The next one must be among them. */
struct stretch schedule_stretch(const struct timer *timer, nanos time, uint64_t most);

/* Whether its `due` can be compared with its clock at any moment. It cannot for a timer that fires
 * in every tick, or while the wall clock is unset. */
bool schedule_is_in_force(const struct timer *timer);

/* Whether its dates pass even while it is stopped. */
bool schedule_keeps_dates(const struct timer *timer);

static inline bool schedule_fires_on_resume(const struct timer *timer)
{
    return timer->missed == MISSED_ALL && clock_is_realtime(timer->clock);
}

/* The dates that a stopped timer has let pass, if there are any. */
bool schedule_dates_in_pause(const struct timer *timer, struct stretch *stretch);

/* The same, unless they are to fire on resume. */
bool schedule_passed_dates(const struct timer *timer, struct stretch *stretch);

/* When a running timer will next fire, on its clock. */
nanos schedule_due(const struct timer *timer);

/* How long until its next occurrence, and how long it has waited for that. */
struct countdown {
    nanos remaining;
    nanos elapsed;
};

struct countdown schedule_countdown(const struct timer *timer);

/* The time that remains, or NEVER if no occurrence is left or the next has no time yet. */
nanos schedule_remaining(const struct timer *timer);

/* The rest change the timer's own fields only: the caller then puts it in its heap. */
bool schedule_begin(struct timer *timer, const struct timer_spec *spec, struct fault *fault);
void schedule_seed_jitter(struct timer *timer);
void schedule_limit_wait(struct timer *timer); /* to its `max_wait` */
void schedule_set_next(struct timer *timer, struct next next);
void schedule_pass(struct timer *timer, const struct stretch *stretch);
void schedule_drop(struct timer *timer, const struct stretch *stretch);

/* For a timer with `rest`, when its job opens and when that has ended. */
void schedule_await_job(struct timer *timer);
void schedule_rest(struct timer *timer);
