/* Several calendars as one, in which a moment that several hold counts once.
 *
 * A set of its calendars is a mask, with bit n for the nth. The kind of a day is the set of those
 * that name it, and days of one kind have the same times. */
#pragma once

#include "daemon/calendar/calendar.h"
#include "proto/buffer.h"

/* Plain data, with its overlaps after its calendars. */
struct blend {
    uint32_t count;
    uint32_t overlap_blocks;
    uint32_t all;       /* the set of them */
    uint32_t following; /* those that follow the wall clock */
    struct calendar calendars[];
};

/* Appends a struct blend, whose bytes do not depend on the order. Sorts `calendars`. */
bool blend_write(struct calendar *calendars, size_t count, struct buffer *out, struct fault *fault);

/* Sets the kind of each of a month's days that is in `open`, and 0 for the others. */
void blend_month(const struct blend *blend, int32_t year, int32_t month, uint32_t open,
                 uint32_t kinds[31]);

/* How many times a day of that kind has. */
uint32_t blend_total(const struct blend *blend, uint32_t kind);

/* Counts its times in the seconds [from, to], stopping at `most`. If any, `last` is the latest. */
uint32_t blend_count(const struct blend *blend, uint32_t kind, int32_t from, int32_t to,
                     uint32_t most, int32_t *last);
