/* What a client can do to one timer that exists. For patterns and groups, see sweep.h. */
#pragma once

#include "daemon/core/timer.h"

void timer_cancel(struct timer *timer);

/* Sets its own flag, and says in `changed` whether that was a change. */
bool control_set_paused(struct timer *timer, bool paused, bool *changed, struct fault *fault);

bool control_restart(struct timer *timer, struct fault *fault);
bool control_shift(struct timer *timer, nanos by, struct fault *fault);
bool control_trigger(struct timer *timer, struct fault *fault);

/* For the core's own files: sets both flags, and is true if that stopped or started the timer. */
bool control_set_flags(struct timer *timer, bool paused, bool group_paused);
