/* Turns the params of timer.set, which timer.edit and schedule.preview share, into a spec. */
#pragma once

#include "daemon/rpc/methods/call.h"

#define ALL_TIMER_PARAMS ((UINT64_C(1) << TIMER_PARAM_COUNT) - 1)

/* Parses the spec's expression. A zone at its end takes the place of the spec's. */
bool timer_args_parse_calendar(struct call *call, struct timer_spec *spec,
                               struct calendar *calendar);

/* The core compares payloads as bytes, so this hands it the timer's bytes if they mean the same. */
void timer_args_match_payload(const struct timer *timer, struct timer_spec *spec);

/* Puts what was given into `spec`, over what that holds. `calendar` is room for a parsed one. */
bool timer_args_read(struct call *call, const struct arguments *arguments, struct timer_spec *spec,
                     struct calendar *calendar);
