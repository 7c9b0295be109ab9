/* A recurrence set of RFC 5545: a rule, with single dates that are added to it or taken out. */
#pragma once

#include "daemon/calendar/exclusion.h"
#include "daemon/calendar/rule.h"

/* A date stays a wall reading if it was written as one, so that it follows changes to its zone. */
enum point_list {
    ADDED_READINGS,
    ADDED_INSTANTS,
    REMOVED_READINGS,
    REMOVED_INSTANTS,
    POINT_LISTS,
};

/* Plain data with no padding. All times are in seconds. */
struct recurrence {
    struct rule rule; /* its `last` is before its `first` if there is none */
    int64_t until;    /* the last Unix time that the rule may give */
    uint16_t ends[POINT_LISTS];
    int64_t points[]; /* the lists one after another, each in order */
};

/* Counts the occurrences in the Unix seconds [from, to], stopping at `most`. If any, `last` is the
 * latest of those counted. `exclusion` may be NULL. */
uint64_t recurrence_count(const struct recurrence *recurrence, const struct exclusion *exclusion,
                          const struct zone *zone, int64_t from, int64_t to, uint64_t most,
                          int64_t *last);
