/* Moves occurrences that have come from a timer's schedule into a backlog, before something happens
 * after which the schedule could not tell of them. They are numbered and counted as if they had
 * fired. `into` is the timer itself, or the draft of an edit. Each is false if out of memory. */
#pragma once

#include "daemon/core/state/schedule.h"

/* Those that are due by `time`, which is in the terms of the timer's `due`. */
bool owe_until(struct timer *timer, struct timer *into, nanos time);

/* All that have come, even one that is still in its jitter delay. */
bool owe_all(struct timer *timer, struct timer *into);

/* The dates that have passed in its pause: as a skip, unless they are to fire on resume. */
bool owe_pause(struct timer *timer, struct timer *into);
bool owe_pause_until(struct timer *timer, struct timer *into, nanos time);
