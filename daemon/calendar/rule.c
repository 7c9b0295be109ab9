/* The RFC describes a rule as expanding each period into dates. Here each day is tested instead,
 * which comes to the same and needs nothing from earlier periods.
 *
 * Without BYSETPOS, all days that pass have the same times. With it, a day's times depend on how
 * many of its period's days pass before it and after it, and those two numbers are its kind. With
 * two times a day and BYSETPOS=3, only a day with one before it has a time, its first. */
#include "daemon/calendar/rule.h"

#include "proto/civil.h"
#include "proto/nanos.h"

enum {
    /* A week may reach this far into the years on either side. */
    MARGIN = 6,
    KIND_BITS = 9,
    PLAIN_KIND = 1 << 2 * KIND_BITS,
};

struct day {
    int32_t number;
    int32_t weekday;
    struct civil_date date;
    int32_t month_length;
    int32_t in_year; /* from 0 */
    int32_t year_length;
};

static int32_t year_length(int32_t year)
{
    return 365 + civil_is_leap_year(year);
}

static struct day day_of(int64_t number)
{
    const struct civil_date date = civil_date_of(number);
    return (struct day){
        .number = (int32_t)number,
        .weekday = civil_weekday(number),
        .date = date,
        .month_length = civil_month_length(date.year, date.month),
        .in_year = (int32_t)(number - civil_day_number((struct civil_date){date.year, 1, 1})),
        .year_length = year_length(date.year),
    };
}

static bool has_ordinal(const uint64_t *set, uint32_t bit)
{
    return has_bit(set[bit / 64], bit % 64);
}

/* Whether it names the one that has so many before it and after it. */
static bool names(const uint64_t *set, int32_t before, int32_t after)
{
    return has_ordinal(set, 2 * (uint32_t)before + 2) || has_ordinal(set, 2 * (uint32_t)after + 3);
}

static int32_t days_into_week(const struct rule *rule, const struct day *day)
{
    return day->weekday - rule->week_start + (day->weekday < rule->week_start ? 7 : 0);
}

/* A week belongs to the year that has its fourth day. */
static bool names_week(const struct rule *rule, const struct day *day)
{
    int32_t fourth = day->in_year - days_into_week(rule, day) + 3;
    int32_t length = day->year_length;
    if (fourth < 0) {
        length = year_length(day->date.year - 1);
        fourth += length;
    } else if (fourth >= length) {
        fourth -= length;
        length = year_length(day->date.year + 1);
    }
    return names(rule->week_numbers, fourth / 7, (length - 1 - fourth) / 7);
}

static bool names_weekday(const struct rule *rule, const struct day *day)
{
    const uint64_t *set = rule->weekdays[day->weekday];
    if (has_ordinal(set, 0) || !(rule->parts & BY_NUMBERED_WEEKDAY))
        return has_ordinal(set, 0);
    if (rule->frequency == FREQUENCY_MONTHLY || (rule->parts & BY_MONTH))
        return names(set, (day->date.day - 1) / 7, (day->month_length - day->date.day) / 7);
    return names(set, day->in_year / 7, (day->year_length - 1 - day->in_year) / 7);
}

static bool passes(const struct rule *rule, const struct day *day)
{
    return (!(rule->parts & BY_MONTH_DAY) ||
            names(rule->month_days, day->date.day - 1, day->month_length - day->date.day)) &&
           (!(rule->parts & BY_YEAR_DAY) ||
            names(rule->year_days, day->in_year, day->year_length - 1 - day->in_year)) &&
           (!(rule->parts & BY_WEEKDAY) || names_weekday(rule, day)) &&
           (!(rule->parts & BY_WEEK_NUMBER) || names_week(rule, day));
}

/* Consecutive periods have consecutive numbers. */
static int32_t period_of(const struct rule *rule, const struct day *day)
{
    switch (rule->frequency) {
    case FREQUENCY_DAILY:
        return day->number;
    case FREQUENCY_WEEKLY:
        return (int32_t)floor_divide(day->number - days_into_week(rule, day), 7);
    case FREQUENCY_MONTHLY:
        return day->date.year * 12 + day->date.month;
    default:
        return day->date.year;
    }
}

/* The days that pass, in order. */
struct passed {
    int32_t numbers[366 + 2 * MARGIN];
    int32_t periods[366 + 2 * MARGIN];
    int32_t count;
};

static void test_days(const struct rule *rule, int64_t from, int64_t end, struct passed *passed)
{
    const struct day first = day_of(floor_divide(rule->first, SECONDS_PER_DAY));
    const int32_t first_period = period_of(rule, &first);
    passed->count = 0;
    while (from < end) {
        struct day day = day_of(from);
        from = nanos_min(end, from + day.month_length - day.date.day + 1);
        if (!has_bit(rule->months, day.date.month))
            continue;
        for (; day.number < from; day.number++, day.date.day++, day.in_year++) {
            if (passes(rule, &day)) {
                const int32_t period = period_of(rule, &day);
                passed->numbers[passed->count] = day.number;
                passed->periods[passed->count] = period;
                passed->count += (period - first_period) % rule->interval == 0;
            }
            day.weekday = day.weekday == 6 ? 0 : day.weekday + 1;
        }
    }
}

void rule_year(const struct rule *rule, int32_t year, uint32_t kinds[366])
{
    const int64_t new_year = civil_day_number((struct civil_date){year, 1, 1});
    const int32_t length = year_length(year);
    const int32_t margin = rule->frequency == FREQUENCY_WEEKLY ? MARGIN : 0;
    struct passed passed;
    test_days(rule, new_year - margin, new_year + length + margin, &passed);

    memset(kinds, 0, 366 * sizeof *kinds);
    for (int32_t first = 0, end = 0; first < passed.count; first = end) {
        while (end < passed.count && passed.periods[end] == passed.periods[first])
            end++;
        for (int32_t i = first; i < end; i++) {
            const int64_t in_year = passed.numbers[i] - new_year;
            const int32_t place = (i - first) << KIND_BITS | (end - 1 - i);
            if (in_year >= 0 && in_year < length)
                kinds[in_year] = (uint32_t)(PLAIN_KIND | (rule->parts & BY_POSITION ? place : 0));
        }
    }
}

/* The 64 bits of a set of positions from `bit` on, which may lie outside it. */
static uint64_t window(const uint64_t set[RULE_POSITION_WORDS], int32_t bit)
{
    if (bit <= -64 || bit >= RULE_MOST_POSITION)
        return 0;
    if (bit < 0)
        return set[0] << -bit;
    const uint64_t next = bit / 64 + 1 < RULE_POSITION_WORDS ? set[bit / 64 + 1] : 0;
    return set[bit / 64] >> bit % 64 | next << 1 << (63 - bit % 64);
}

/* Counts those of a day's times with an index in [*index, end) that BYSETPOS picks, and leaves
 * `index` at the last of them. */
static uint32_t count_picked(const struct rule *rule, uint32_t kind, int32_t *index, int32_t end,
                             uint32_t most)
{
    const int32_t total = times_total(&rule->times);
    /* The bit that the day's first time has in each set. */
    const int32_t in_first = (int32_t)(kind >> KIND_BITS & bits_below(KIND_BITS)) * total;
    const int32_t in_last =
        RULE_MOST_POSITION - ((int32_t)(kind & bits_below(KIND_BITS)) + 1) * total;
    uint32_t count = 0;
    for (int32_t i = *index; i < end; i += 64) {
        if (in_first + i >= RULE_MOST_POSITION && in_last + i < 0)
            i = -in_last;
        if (i >= end)
            break;
        const uint64_t picked = (window(rule->first_positions, in_first + i) |
                                 window(rule->last_positions, in_last + i)) &
                                (end - i < 64 ? bits_below(end - i) : UINT64_MAX);
        const uint32_t found = (uint32_t)count_bits(picked);
        if (found >= most - count) {
            *index = i + nth_bit(picked, most - count - 1);
            return most;
        }
        if (found > 0)
            *index = i + 63 - __builtin_clzll(picked);
        count += found;
    }
    return count;
}

uint32_t rule_count(const struct rule *rule, uint32_t kind, int32_t from, int32_t to, uint32_t most,
                    int32_t *last)
{
    int32_t index = times_before(&rule->times, from);
    const int32_t end = times_before(&rule->times, to + 1);
    uint32_t count;
    if (rule->parts & BY_POSITION) {
        count = count_picked(rule, kind, &index, end, most);
    } else {
        count = (uint32_t)nanos_min(end - index, most);
        index += (int32_t)count - 1;
    }
    if (count > 0)
        *last = times_nth(&rule->times, index);
    return count;
}
