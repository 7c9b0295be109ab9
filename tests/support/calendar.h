#pragma once

#include "daemon/calendar/calendar.h"

/* The first occurrence later than `after`; NEVER if there is none up to INSTANT_MAX. */
static inline nanos calendar_next(const struct calendar *calendar, const struct zone *zone,
                                  nanos after)
{
    nanos next = NEVER;
    calendar_count(calendar, zone, after, INSTANT_MAX, 1, &next);
    return next;
}
