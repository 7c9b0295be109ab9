/* A calendar on a clock that is never changed. Readings are in seconds, counted as if in UTC. */
#pragma once

#include "daemon/calendar/calendar.h"

/* Counts the matching readings in [from, to], stopping at `most`. If any, `last` is the latest of
 * those counted. */
uint64_t wall_count(const struct calendar *calendar, int64_t from, int64_t to, uint64_t most,
                    int64_t *last);
