/* Exact arithmetic for scaled clocks, in 64 bits. */
#pragma once

#include "proto/nanos.h"

/* A scale is in billionths, so that nanoseconds times a scale are exact attoseconds. */
#define SCALE_ONE INT64_C(1000000000)
#define SCALE_MIN (SCALE_ONE / 1000)
#define SCALE_MAX (SCALE_ONE * 1000)
#define CLOCK_END (150 * YEAR)

/* `reading` plus `passed` times `scale`, rounded down to a billionth and stopping at CLOCK_END. */
struct fine_nanos scale_advance(struct fine_nanos reading, struct fine_nanos passed, int64_t scale);

/* How long a clock takes to gain `time` and `billionths`, rounded down, or NEVER. `billionths` may
 * be up to twice SCALE_MAX. */
nanos scale_wait(nanos time, int64_t billionths, int64_t scale);
