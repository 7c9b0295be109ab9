/* An RFC 5545 recurrence rule, on a clock that is never changed. Readings are in seconds, counted
 * as if in UTC. Its days have kinds, and days of one kind have the same times. */
#pragma once

#include "daemon/calendar/times.h"
#include "proto/text.h"

enum frequency {
    FREQUENCY_DAILY,
    FREQUENCY_WEEKLY,
    FREQUENCY_MONTHLY,
    FREQUENCY_YEARLY,
};

#define RULE_MOST_POSITION 366
#define RULE_POSITION_WORDS (RULE_MOST_POSITION / 64 + 1)

/* Sets of ordinals: bit 2n stands for the nth, and bit 2n + 1 for the nth from the end. */
#define ORDINAL_WORDS(most) ((2 * (most) + 1) / 64 + 1)

static inline void ordinals_add(uint64_t *set, int32_t ordinal)
{
    const int32_t bit = ordinal < 0 ? 1 - 2 * ordinal : 2 * ordinal;
    set[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* The parts that pick days. Those that a rule does not have let every day through. */
enum {
    BY_MONTH_DAY = 1 << 0,
    BY_YEAR_DAY = 1 << 1,
    BY_WEEK_NUMBER = 1 << 2,
    BY_WEEKDAY = 1 << 3,
    BY_NUMBERED_WEEKDAY = 1 << 4,
    BY_POSITION = 1 << 5,
    BY_MONTH = 1 << 6,
};

/* Plain data with no padding. What the text left to DTSTART has been filled in. */
struct rule {
    int64_t first; /* no reading is earlier */
    int64_t last;  /* or later */
    struct times times;
    uint64_t months;
    uint64_t month_days[ORDINAL_WORDS(31)];
    uint64_t year_days[ORDINAL_WORDS(366)];
    uint64_t week_numbers[ORDINAL_WORDS(53)];
    uint64_t weekdays[7][ORDINAL_WORDS(53)]; /* from Sunday; the ordinal 0 is every one */
    /* BYSETPOS, both in the order of time: bit 0 is the first, and the 366th from the end. */
    uint64_t first_positions[RULE_POSITION_WORDS];
    uint64_t last_positions[RULE_POSITION_WORDS];
    int32_t interval;
    uint8_t frequency;
    uint8_t week_start; /* 0 is Sunday */
    uint16_t parts;
};

/* Sets the kind of each day of a year, or 0 if the rule does not name it. Ignores `first`, except
 * as where the interval counts from, and `last`. */
void rule_year(const struct rule *rule, int32_t year, uint32_t kinds[366]);

/* Counts the times of a day of that kind in the seconds [from, to], stopping at `most`. If any,
 * `last` is the latest. */
uint32_t rule_count(const struct rule *rule, uint32_t kind, int32_t from, int32_t to, uint32_t most,
                    int32_t *last);
