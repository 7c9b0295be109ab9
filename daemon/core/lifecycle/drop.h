/* Occurrences that will not fire. Each is counted for the timer's next firing to report, and for a
 * timer with a queue it is recorded as a skip, announced, and passed on to its followers.
 *
 * These leave it to the caller to put the timer in its heap, or to end it. */
#pragma once

#include "daemon/core/state/schedule.h"

/* Records and announces a skip, in a timer that has a queue. */
void drop_record(struct timer *timer, struct skip skip);

void drop_stretch(struct timer *timer, const struct stretch *stretch, enum skip_reason reason);

/* Drops the first or the last entry of its backlog, which has a reason. */
void drop_first_owed(struct timer *timer);
void drop_last_owed(struct timer *timer);

/* With `missed: skip`, drops those whose grace ended before `time`. False if there were none. */
bool drop_stale(struct timer *timer, nanos time, enum skip_reason reason);

/* The same up to now, for a timer whose job has just stopped holding it up. */
void drop_stale_behind_job(struct timer *timer);
