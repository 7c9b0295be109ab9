/* What a client can do to one timer that exists. For patterns and groups, see sweep.h. */
#pragma once

#include "daemon/core/state/timer.h"

/* Sets its own flag, and says in `changed` whether that was a change. */
bool control_set_paused(struct timer *timer, bool paused, struct resuming *resuming, bool *changed,
                        struct fault *fault);

/* Sets both flags, whatever the state of the store. True if that stopped or started the timer. */
bool control_set_flags(struct timer *timer, bool paused, bool group_paused,
                       struct resuming *resuming);

/* Gives the number of its runs that go on. */
uint32_t control_cancel(struct timer *timer);

bool control_restart(struct timer *timer, struct fault *fault);
bool control_shift(struct timer *timer, nanos by, struct fault *fault);
bool control_trigger(struct timer *timer, struct fault *fault);

/* Readies a job that is backing off, or opens again the one that was last given up. */
bool control_retry(struct timer *timer, bool *changed, struct fault *fault);

/* The same without its check of the store. True if it changed anything. */
bool control_can_hasten(const struct timer *timer);
bool control_hasten(struct timer *timer);

/* Gives up the jobs under this name: those of timers since cancelled or replaced, or else its own.
 * `id` is 0 for
 * any. Like a cancel, it works while the store is failing. */
bool control_abort(struct space *space, struct text name, uint64_t id, bool *had_job,
                   struct fault *fault);
