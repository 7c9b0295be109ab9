/* Whole days on which a schedule has no occurrence. */
#pragma once

#include "daemon/calendar/calendar.h"
#include "proto/buffer.h"

#define EXCLUSION_YEARS (CALENDAR_LAST_YEAR - CALENDAR_FIRST_YEAR + 1)

/* In each month's mask, bit 0 is its first day. */
struct year_days {
    uint32_t months[12];
};

/* Years that are alike share a pattern, so `*-12-25` takes one, and a list of holidays a few. */
struct exclusion {
    uint8_t pattern_of[(EXCLUSION_YEARS + 7) / 8 * 8];
    struct year_days patterns[];
};

/* One in the making. Starts zeroed. */
struct exclusion_draft {
    struct year_days years[EXCLUSION_YEARS];
};

/* Adds the days with these numbers, both included. */
void exclusion_add_days(struct exclusion_draft *draft, int64_t first, int64_t last);

/* Adds a date, a range or an OnCalendar expression from each line. */
bool exclusion_add_lines(struct exclusion_draft *draft, struct text lines, struct fault *fault);

/* Appends a struct exclusion. The same days always give the same bytes. */
void exclusion_write(const struct exclusion_draft *draft, struct buffer *out);

/* The excluded days of a month. Takes NULL for none. */
uint32_t exclusion_days(const struct exclusion *exclusion, int32_t year, int32_t month);

bool exclusion_has_day(const struct exclusion *exclusion, int64_t day);
