/* A calendar on a clock that is never changed. Readings are in seconds, counted as if in UTC. */
#pragma once

#include "daemon/calendar/calendar.h"

bool wall_has_year(const struct calendar *calendar, int32_t year);

/* The days that it names in a month, whatever its years and months. Bit 0 is the first day. */
uint32_t wall_days(const struct calendar *calendar, int32_t first_weekday, int32_t length);

/* Counts the matching readings in [from, to], stopping at `most`. If any, `last` is the latest of
 * those counted. */
uint64_t wall_count(const struct calendar *calendar, int64_t from, int64_t to, uint64_t most,
                    int64_t *last);
