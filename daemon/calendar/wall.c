/* Every matching day has the same times. So a month's matches can be numbered, day by day, and
 * both counting them and finding the nth are sums over the masks. */
#include "daemon/calendar/wall.h"

#include "proto/civil.h"

static uint64_t bits_below(int64_t bit)
{
    return (UINT64_C(1) << bit) - 1;
}

static bool has_bit(uint64_t mask, int64_t bit)
{
    return (mask >> bit & 1) != 0;
}

static int64_t count_bits(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

/* Which bit is the one with `index` set bits below it. */
static int64_t nth_bit(uint64_t mask, int64_t index)
{
    for (; index > 0; index--)
        mask &= mask - 1;
    return __builtin_ctzll(mask);
}

static bool has_month(const struct calendar *calendar, struct civil_date date)
{
    const int32_t year = date.year - CALENDAR_FIRST_YEAR;
    return has_bit(calendar->months, date.month) && year >= 0 && date.year <= CALENDAR_LAST_YEAR &&
           has_bit(calendar->years[year / 64], year % 64);
}

/* The days that `weekdays` names in a month. Bit 0 is its first day. */
static uint64_t days_by_weekday(uint64_t weekdays, int64_t first_day, int32_t length)
{
    uint64_t days = 0;
    for (int32_t week = 0; week <= CALENDAR_LAST_WEEK; week++) {
        const int32_t start = week == CALENDAR_LAST_WEEK ? length - 7 : 7 * week;
        const uint64_t row = weekdays >> 7 * week & bits_below(7);
        const uint64_t turned = (row | row << 7) >> civil_weekday(first_day + start);
        days |= (turned & bits_below(7)) << start;
    }
    return days;
}

/* Bit 0 is the month's first day. */
static uint64_t matching_days(const struct calendar *calendar, int64_t first_day, int32_t length)
{
    const uint64_t by_date = calendar->days >> 1 | calendar->days_from_end >> (32 - length);
    const uint64_t by_weekday = days_by_weekday(calendar->weekdays, first_day, length);
    return (calendar->either_day ? by_date | by_weekday : by_date & by_weekday) &
           bits_below(length);
}

/* A month as four digits of a mixed radix: day, hour, minute and second. */
struct month {
    struct digit {
        uint64_t matching;
        int64_t seconds; /* that one step of it lasts */
        int64_t matches; /* within each of its matching values */
    } digits[4];
};

static struct month month_of(const struct calendar *calendar)
{
    const int64_t per_minute = count_bits(calendar->seconds);
    const int64_t per_hour = per_minute * count_bits(calendar->minutes);
    return (struct month){{
        {0, SECONDS_PER_DAY, per_hour * count_bits(calendar->hours)},
        {calendar->hours, 3600, per_hour},
        {calendar->minutes, 60, per_minute},
        {calendar->seconds, 1, 1},
    }};
}

/* How many matches come before that second of the month. */
static int64_t matches_before(const struct month *month, int64_t second)
{
    int64_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(month->digits) && second > 0; i++) {
        const struct digit *digit = &month->digits[i];
        const int64_t value = second / digit->seconds;
        matches += count_bits(digit->matching & bits_below(value)) * digit->matches;
        if (!has_bit(digit->matching, value))
            break;
        second %= digit->seconds;
    }
    return matches;
}

/* The second of the month that has `index` matches before it, and is one. */
static int64_t nth_match(const struct month *month, int64_t index)
{
    int64_t second = 0;
    for (size_t i = 0; i < COUNT_OF(month->digits); i++) {
        const struct digit *digit = &month->digits[i];
        second += nth_bit(digit->matching, index / digit->matches) * digit->seconds;
        index %= digit->matches;
    }
    return second;
}

uint64_t wall_count(const struct calendar *calendar, int64_t from, int64_t to, uint64_t most,
                    int64_t *last)
{
    if (from > to)
        return 0;
    struct month month = month_of(calendar);
    struct civil_date date = civil_date_of(floor_divide(from, SECONDS_PER_DAY));
    date.day = 1;
    uint64_t count = 0;
    for (int64_t day = civil_day_number(date); day * SECONDS_PER_DAY <= to && count < most;) {
        const int32_t length = civil_month_length(date.year, date.month);
        if (has_month(calendar, date)) {
            month.digits[0].matching = matching_days(calendar, day, length);
            const int64_t start = day * SECONDS_PER_DAY;
            const int64_t passed = matches_before(&month, from - start);
            const int64_t reached =
                matches_before(&month, nanos_min(to + 1 - start, length * SECONDS_PER_DAY));
            if (reached > passed) {
                const uint64_t found = (uint64_t)(reached - passed);
                const uint64_t taken = found < most - count ? found : most - count;
                *last = start + nth_match(&month, passed + (int64_t)taken - 1);
                count += taken;
            }
        }
        day += length;
        date.year += date.month / 12;
        date.month = date.month % 12 + 1;
    }
    return count;
}
