/* Decimal numbers turned into time exactly, with no floating point. */
#pragma once

#include "proto/nanos.h"
#include "proto/text.h"

struct decimal {
    struct text whole;    /* the digits before the point */
    struct text fraction; /* and after it */
    int64_t exponent;
};

/* Consumes an unsigned number such as "5", ".5" or "1.5e3"; false if none is next. */
bool decimal_read(struct text *rest, struct decimal *number);

/* `number` times `unit` (at most a year), rounded down to a billionth of a nanosecond.
 * `whole` saturates at NEVER. */
struct fine_nanos decimal_times(const struct decimal *number, nanos unit);

/* Writes its digits, with no zeros at either end ("0" for zero) and then a NUL, and gives the first
 * one's power of ten. False if there are more than `most`. */
bool decimal_significant(const struct decimal *number, char *digits, size_t most, int64_t *power);

/* Saturates at NEVER. */
struct fine_nanos fine_nanos_add(struct fine_nanos a, struct fine_nanos b);

/* The nearest nanosecond; a half goes up. */
static inline nanos fine_nanos_round(struct fine_nanos time)
{
    return nanos_add(time.whole, time.billionths >= SECOND / 2);
}

/* The short cut for what programs mostly send: seconds such as "90" or "1.25", with at most nine
 * places, that are well below `most`. */
bool decimal_plain_seconds(struct text text, nanos most, nanos *time);
