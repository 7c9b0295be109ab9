/* A set of wall-clock dates, from a cron or OnCalendar expression. Nothing here does I/O. */
#pragma once

#include "daemon/calendar/zone.h"
#include "proto/fault.h"
#include "proto/text.h"

/* One year to spare at either end, for zones whose date differs from UTC's. */
#define CALENDAR_FIRST_YEAR 1969
#define CALENDAR_LAST_YEAR 2201

/* In `weekdays`, the row after the five weeks of a month: its last seven days. */
#define CALENDAR_LAST_WEEK 5

/* Plain data: copy it freely. In each mask, bit n stands for the value n unless it says otherwise.
 */
struct calendar {
    uint64_t years[4]; /* from CALENDAR_FIRST_YEAR */
    uint64_t weekdays; /* bit 7 * week + weekday: week 0 is days 1 to 7, and weekday 0 is Sunday */
    uint64_t minutes;
    uint64_t seconds;
    uint32_t hours;
    uint32_t days;
    uint32_t days_from_end; /* bit 31 is a month's last day, bit 30 the one before */
    uint32_t fraction;      /* nanoseconds past each of `seconds` */
    uint16_t months;
    bool either_day;   /* a date needs to be in the days or the weekdays, not in both */
    bool follows_wall; /* nothing in a gap, and both passes of a repeated hour */
    uint32_t zero;     /* in place of padding, so that calendars can be compared as bytes */
};

/* Both parsers refuse an expression that matches no date at all, such as April 31. */
bool calendar_parse_cron(struct text expression, struct calendar *calendar, struct fault *fault);

/* `zone` is the name at the end of the expression, or absent. */
bool calendar_parse_systemd(struct text expression, struct calendar *calendar, struct text *zone,
                            struct fault *fault);

bool calendar_equal(const struct calendar *a, const struct calendar *b);

/* Counts the occurrences in (after, until], stopping at `most`. If any, `last` is the latest of
 * those counted. Costs time by the month, not by the occurrence. */
uint64_t calendar_count(const struct calendar *calendar, const struct zone *zone, nanos after,
                        nanos until, uint64_t most, nanos *last);
