/* Lays a set of wall-clock readings over a zone. This is where daylight saving has its one rule. */
#pragma once

#include "daemon/calendar/zone.h"

enum stretch_kind {
    STRETCH_ORDINARY,
    STRETCH_SWALLOWED, /* by a gap, which ends at its last reading: only fixed readings count */
    STRETCH_REPEATED,  /* in its second pass: only readings that follow the wall count */
};

/* Readings are in seconds, counted as if in UTC. */
struct wall_set {
    /* Counts those in [from, to], stopping at `most`. If any, `last` is the latest counted. */
    uint64_t (*count)(struct wall_set *set, enum stretch_kind kind, int64_t from, int64_t to,
                      uint64_t most, int64_t *last);
    bool has_fixed;
    bool has_following;
};

/* The same, over the Unix seconds [from, to]. */
uint64_t overlay_count(struct wall_set *set, const struct zone *zone, int64_t from, int64_t to,
                       uint64_t most, int64_t *last);

/* The latest Unix second whose occurrence, `fraction` into it, would be due by `time`. */
int64_t overlay_second_due_by(nanos time, nanos fraction);
