/* What a client can do to one timer that exists. For patterns and groups, see sweep.h. */
#pragma once

#include "daemon/core/timer.h"

void timer_cancel(struct timer *timer);

/* Sets its own flag, and says in `changed` whether that was a change. */
bool timer_set_paused(struct timer *timer, bool paused, bool *changed, struct fault *fault);

bool timer_restart(struct timer *timer, struct fault *fault);
bool timer_shift(struct timer *timer, nanos by, struct fault *fault);
bool timer_trigger(struct timer *timer, struct fault *fault);

/* For the core's own files: sets both flags, and is true if that stopped or started the timer. */
bool timer_set_flags(struct timer *timer, bool paused, bool held);
