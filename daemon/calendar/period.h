/* A fixed period, less the times that fall on excluded days. */
#pragma once

#include "daemon/calendar/exclusion.h"

/* Counts the times `origin + every`, `origin + 2 * every` and so on up to `until`, stopping at
 * `most`. If any, `last` is the latest of those counted. Costs time by the day. */
uint64_t period_count(const struct exclusion *exclusion, const struct zone *zone, nanos origin,
                      nanos every, nanos until, uint64_t most, nanos *last);
