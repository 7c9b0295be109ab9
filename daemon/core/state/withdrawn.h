/* Timers that have no schedule, and only carry an open job under a name. There are two kinds.
 *
 * A timer that is cancelled or replaced while a worker has its job is *discarded*: it stays until
 * that attempt ends, and is never retried. A timer with `overlap` makes room for its next job by
 * moving the open one into a copy of itself, an *overlap*. That has the same id, except in the
 * store, and lasts until its job ends.
 *
 * Those of one name form a ring, of which the space's table has the oldest. */
#pragma once

#include "daemon/core/state/timer.h"

void withdrawn_add(struct timer *timer);
void withdrawn_remove(struct timer *timer);

/* The oldest with the name of `timer`, or NULL. */
struct timer *withdrawn_first(const struct timer *timer);

/* The one after `each`, or NULL after the newest. */
struct timer *withdrawn_next(const struct timer *each);

/* The oldest overlap of a timer that has its name, or NULL. */
struct timer *withdrawn_first_overlap(const struct timer *timer);

/* Whether discarded runs leave no room for the timer's own job to be handed out. */
bool withdrawn_hold_back(const struct timer *timer);

/* Whether `overlap` allows one more job beside the timer's open one. */
bool withdrawn_leave_room(const struct timer *timer);

/* What the store knows it by. */
static inline uint64_t timer_row_id(const struct timer *timer)
{
    const struct extras *extras = timer_details(timer)->extras;
    return extras && extras->row_id ? extras->row_id : timer_id(timer);
}

static inline bool timer_is_overlap(const struct timer *timer)
{
    return timer->withdrawn && timer->details->extras && timer->details->extras->is_overlap;
}

static inline bool timer_is_discarded(const struct timer *timer)
{
    return timer->withdrawn && !timer_is_overlap(timer);
}
