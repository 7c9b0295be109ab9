/* Every matching day has the same times. So a month's matches can be numbered, day by day, and
 * both counting them and finding the nth are sums over the masks. */
#include "daemon/calendar/wall.h"

#include "daemon/calendar/times.h"
#include "proto/civil.h"

bool wall_has_year(const struct calendar *calendar, int32_t year)
{
    const int32_t bit = year - CALENDAR_FIRST_YEAR;
    return bit >= 0 && year <= CALENDAR_LAST_YEAR && has_bit(calendar->years[bit / 64], bit % 64);
}

/* Turns each row of seven bits so that it starts with `weekday`. `rows` has the first bit of each.
 */
static uint64_t turned(uint64_t weekdays, uint64_t rows, int32_t weekday)
{
    const uint64_t low = rows * bits_below(7 - weekday);
    return (weekdays >> weekday & low) | (weekdays << (7 - weekday) & (rows * bits_below(7) - low));
}

static uint64_t days_by_weekday(uint64_t weekdays, int32_t first_weekday, int32_t length)
{
    const uint64_t last_week = weekdays >> 7 * CALENDAR_LAST_WEEK;
    const uint64_t days = turned(
        weekdays, bits_below(INT64_C(7) * CALENDAR_LAST_WEEK) / bits_below(7), first_weekday);
    return last_week ? days | turned(last_week, 1, (first_weekday + length) % 7) << (length - 7)
                     : days;
}

uint32_t wall_days(const struct calendar *calendar, int32_t first_weekday, int32_t length)
{
    const uint64_t by_date = calendar->days >> 1 | calendar->days_from_end >> (32 - length);
    const uint64_t by_weekday = days_by_weekday(calendar->weekdays, first_weekday, length);
    return (uint32_t)((calendar->either_day ? by_date | by_weekday : by_date & by_weekday) &
                      bits_below(length));
}

struct month {
    uint32_t days;
    struct times times;
    int64_t per_day;
};

/* How many matches come before that second of the month. */
static int64_t matches_before(const struct month *month, int64_t second)
{
    if (second <= 0)
        return 0;
    const int64_t day = second / SECONDS_PER_DAY;
    const int64_t matches = count_bits(month->days & bits_below(day)) * month->per_day;
    if (!has_bit(month->days, day))
        return matches;
    return matches + times_before(&month->times, (int32_t)(second % SECONDS_PER_DAY));
}

/* The second of the month that has `index` matches before it, and is one. */
static int64_t nth_match(const struct month *month, int64_t index)
{
    return nth_bit(month->days, index / month->per_day) * SECONDS_PER_DAY +
           times_nth(&month->times, (int32_t)(index % month->per_day));
}

uint64_t wall_count(const struct calendar *calendar, int64_t from, int64_t to, uint64_t most,
                    int64_t *last)
{
    if (from > to)
        return 0;
    struct month month = {.times = {calendar->hours, calendar->minutes, calendar->seconds}};
    month.per_day = times_total(&month.times);
    struct civil_date date = civil_date_of(floor_divide(from, SECONDS_PER_DAY));
    date.day = 1;
    uint64_t count = 0;
    for (int64_t day = civil_day_number(date); day * SECONDS_PER_DAY <= to && count < most;) {
        if (!wall_has_year(calendar, date.year)) {
            do
                date.year++;
            while (date.year <= CALENDAR_LAST_YEAR && !wall_has_year(calendar, date.year));
            date.month = 1;
            day = civil_day_number(date);
            continue;
        }
        const int32_t length = civil_month_length(date.year, date.month);
        month.days = has_bit(calendar->months, date.month)
                         ? wall_days(calendar, civil_weekday(day), length)
                         : 0;
        if (month.days != 0) {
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
