/* The firings that lie ahead of a timer, if nothing changes. It runs the timer's own arithmetic on
 * a copy, so it is exact, and outlasts any change to the timer. */
#pragma once

#include "daemon/core/state/timer.h"

/* Each gives one block from malloc, or NULL with a fault. `from` is a Unix time, and only later
 * firings are listed. */
struct outlook;
struct outlook *outlook_of_timer(const struct timer *timer, nanos from, struct fault *fault);

/* For a timer that has not been set. Its jitter shows only if it is fixed. */
struct outlook *outlook_of_spec(struct space *space, const struct timer_spec *spec, nanos from,
                                struct fault *fault);

/* The Unix time of one more firing, or NEVER if no more have a time yet. */
nanos outlook_next(struct outlook *outlook);
