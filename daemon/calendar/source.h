/* What a timer's dates are made from. */
#pragma once

#include "daemon/calendar/zones.h"

enum dates_syntax {
    DATES_CRON,
    DATES_CALENDAR,
    DATES_RRULE,
    DATES_PERIOD, /* no expression: only `exclude`, for a timer with `every` */
};

struct dates_source {
    enum dates_syntax syntax;
    struct text expression; /* a list has one on each line */
    struct text exclude;    /* likewise; or absent */
    struct zones *zones;
    const struct zone *zone; /* `tz`. It is replaced by a zone that the expression names */

    /* A rule with no DTSTART begins at `start`. If that is negative, it begins at `anchor`, a wall
     * reading counted as if in UTC. If that is 0, it becomes the last midnight before `now`. An
     * anchor that is not needed becomes 0. */
    nanos start;
    nanos anchor;
    nanos now;

    /* It was accepted before, so its zone and anchor are settled, and a zone may be missing. */
    bool is_stored;
};
