/* What a client can do to one timer that exists. For patterns and groups, see sweep.h. */
#pragma once

#include "daemon/core/timer.h"

/* Sets its own flag, and says in `changed` whether that was a change. */
bool control_set_paused(struct timer *timer, bool paused, bool *changed, struct fault *fault);

bool control_restart(struct timer *timer, struct fault *fault);
bool control_shift(struct timer *timer, nanos by, struct fault *fault);
bool control_trigger(struct timer *timer, struct fault *fault);
