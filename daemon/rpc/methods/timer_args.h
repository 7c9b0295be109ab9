/* Turns the params of timer.set, which timer.edit and schedule.preview share, into a spec. */
#pragma once

#include "daemon/rpc/methods/call.h"

#define ALL_TIMER_PARAMS ((UINT64_C(1) << TIMER_PARAM_COUNT) - 1)

/* The core compares payloads as bytes, so this hands it the timer's bytes if they mean the same. */
void timer_args_match_payload(const struct timer *timer, struct timer_spec *spec);

/* Puts what was given into `spec`, over what that holds. Its dates last as long as the call. `now`
 * is the Unix time at which it is set. */
bool timer_args_read(struct call *call, const struct arguments *arguments, struct timer_spec *spec,
                     nanos now);

/* Before that, has a rule with no DTSTART go on counting from the same day as the timer's rule.
 * Takes NULL. */
void timer_args_keep_anchor(const struct timer *timer, struct timer_spec *spec);
