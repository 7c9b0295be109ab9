/* Time as integer nanoseconds: a duration, a clock's reading, or a Unix time. */
#pragma once

#include <stdint.h>

typedef int64_t nanos;

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define YEAR (36525 * (DAY / 100))

/* A deadline that no clock reaches. */
#define NEVER INT64_MAX

#define DURATION_MAX (100 * YEAR)
/* The last instant of the year 2200. */
#define INSTANT_MAX (INT64_C(7289654400) * SECOND - 1)

/* A duration with the part that rounding to nanoseconds would lose. */
struct fine_nanos {
    nanos whole;
    uint32_t billionths; /* of a nanosecond */
};

static inline nanos nanos_min(nanos a, nanos b)
{
    return a < b ? a : b;
}

static inline nanos nanos_max(nanos a, nanos b)
{
    return a > b ? a : b;
}

/* Saturates instead of overflowing. */
static inline nanos nanos_add(nanos a, nanos b)
{
    nanos sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? NEVER : -NEVER;
    return sum;
}

/* Saturates instead of overflowing. */
static inline nanos nanos_subtract(nanos a, nanos b)
{
    nanos difference;
    if (__builtin_sub_overflow(a, b, &difference))
        return b < 0 ? NEVER : -NEVER;
    return difference;
}
