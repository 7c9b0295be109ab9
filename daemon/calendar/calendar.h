/* A set of wall-clock dates, from a cron or OnCalendar expression. Nothing here does I/O. */
#pragma once

#include "daemon/calendar/zone.h"
#include "proto/fault.h"
#include "proto/text.h"

/* Plain data: copy it freely. */
struct calendar {
    uint64_t seconds;
};

bool calendar_parse_cron(struct text expression, struct calendar *calendar, struct fault *fault);

/* `zone` is the name at the end of the expression, or absent. */
bool calendar_parse_systemd(struct text expression, struct calendar *calendar, struct text *zone,
                            struct fault *fault);

bool calendar_equal(const struct calendar *a, const struct calendar *b);

/* The first occurrence later than `after`; NEVER if there is none up to INSTANT_MAX. */
nanos calendar_next(const struct calendar *calendar, const struct zone *zone, nanos after);

/* Counts the occurrences in (after, until], stopping at `most`. If any, `last` is the latest of
 * those counted. Costs time by the day, not by the occurrence. */
uint64_t calendar_count(const struct calendar *calendar, const struct zone *zone, nanos after,
                        nanos until, uint64_t most, nanos *last);
