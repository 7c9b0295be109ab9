#include "daemon/calendar/zone_rule.h"

#include "proto/civil.h"
#include "proto/reader.h"

enum {
    SECONDS_PER_HOUR = 3600,
    MOST_OFFSET_HOURS = 24,
    MOST_CHANGE_HOURS = 167, /* RFC 8536 lets a change lie up to a week from its day */
};

static bool read_in_range(struct text *rest, int32_t low, int32_t high, int32_t *number)
{
    return read_number(rest, 1, 3, number) && *number >= low && *number <= high;
}

/* "CET" or "<+0545>" */
static bool read_abbreviation(struct text *rest)
{
    if (!read_byte(rest, '<'))
        return read_letters(rest).length > 0;
    read_part(rest, '>');
    return rest->bytes != NULL;
}

/* [+-]h[:mm[:ss]] */
static bool read_seconds(struct text *rest, int32_t most_hours, int32_t *total)
{
    const bool negative = read_byte(rest, '-');
    if (!negative)
        read_byte(rest, '+');
    int32_t hours;
    int32_t minutes = 0;
    int32_t seconds = 0;
    if (!read_in_range(rest, 0, most_hours, &hours) ||
        (read_byte(rest, ':') && !read_in_range(rest, 0, 59, &minutes)) ||
        (read_byte(rest, ':') && !read_in_range(rest, 0, 59, &seconds)))
        return false;
    *total = (negative ? -1 : 1) * (hours * SECONDS_PER_HOUR + minutes * 60 + seconds);
    return true;
}

/* POSIX counts westward. */
static bool read_offset(struct text *rest, int32_t *offset)
{
    if (!read_seconds(rest, MOST_OFFSET_HOURS, offset))
        return false;
    *offset = -*offset;
    return true;
}

static bool read_change_day(struct text *rest, struct zone_change *change)
{
    if (read_byte(rest, 'M')) {
        change->kind = CHANGE_ON_WEEKDAY;
        return read_in_range(rest, 1, 12, &change->month) && read_byte(rest, '.') &&
               read_in_range(rest, 1, 5, &change->week) && read_byte(rest, '.') &&
               read_in_range(rest, 0, 6, &change->day);
    }
    const bool julian = read_byte(rest, 'J');
    change->kind = julian ? CHANGE_ON_JULIAN_DAY : CHANGE_ON_DAY_OF_YEAR;
    return read_in_range(rest, julian ? 1 : 0, 365, &change->day);
}

static bool read_change(struct text *rest, struct zone_change *change)
{
    change->time = 2 * SECONDS_PER_HOUR;
    return read_byte(rest, ',') && read_change_day(rest, change) &&
           (!read_byte(rest, '/') || read_seconds(rest, MOST_CHANGE_HOURS, &change->time));
}

bool zone_rule_parse(struct text text, struct zone_rule *rule)
{
    *rule = (struct zone_rule){0};
    if (!read_abbreviation(&text) || !read_offset(&text, &rule->standard_offset))
        return false;
    if (text.length == 0)
        return true;

    rule->has_daylight = true;
    rule->daylight_offset = rule->standard_offset + SECONDS_PER_HOUR;
    return read_abbreviation(&text) &&
           (read_peek(text) == ',' || read_offset(&text, &rule->daylight_offset)) &&
           read_change(&text, &rule->to_daylight) && read_change(&text, &rule->to_standard) &&
           text.length == 0;
}

static bool changes_equal(const struct zone_change *a, const struct zone_change *b)
{
    return a->kind == b->kind && a->month == b->month && a->week == b->week && a->day == b->day &&
           a->time == b->time;
}

bool zone_rule_equal(const struct zone_rule *a, const struct zone_rule *b)
{
    return a->standard_offset == b->standard_offset && a->daylight_offset == b->daylight_offset &&
           a->has_daylight == b->has_daylight && changes_equal(&a->to_daylight, &b->to_daylight) &&
           changes_equal(&a->to_standard, &b->to_standard);
}

static int64_t change_day(const struct zone_change *change, int32_t year)
{
    if (change->kind == CHANGE_ON_WEEKDAY) {
        const int64_t first = civil_day_number((struct civil_date){year, change->month, 1});
        const int32_t days = (change->day - civil_weekday(first) + 7) % 7 + 7 * (change->week - 1);
        return first + (days < civil_month_length(year, change->month) ? days : days - 7);
    }
    const int64_t new_year = civil_day_number((struct civil_date){year, 1, 1});
    if (change->kind == CHANGE_ON_DAY_OF_YEAR)
        return new_year + change->day;
    return new_year + change->day - 1 + (change->day >= 60 && civil_is_leap_year(year));
}

struct zone_span zone_rule_span_at(const struct zone_rule *rule, int64_t time)
{
    struct zone_span span = {INT64_MAX, rule->standard_offset};
    if (!rule->has_daylight)
        return span;

    const struct zone_change *changes[] = {&rule->to_daylight, &rule->to_standard};
    const int32_t offsets[] = {rule->standard_offset, rule->daylight_offset};
    const int32_t this_year = civil_date_of(floor_divide(time, SECONDS_PER_DAY)).year;
    int64_t latest = INT64_MIN;
    /* A change may spill into the next year or the last. Of two at one instant the later year's
     * wins, which is how daylight saving all year round is written. */
    for (int32_t year = this_year - 2; year <= this_year + 2 && span.end == INT64_MAX; year++) {
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            const int64_t at =
                change_day(changes[i], year) * SECONDS_PER_DAY + changes[i]->time - offsets[i];
            if (at <= time && at >= latest) {
                latest = at;
                span.offset = offsets[1 - i];
            } else if (at > time && at < span.end) {
                span.end = at;
            }
        }
    }
    return span;
}
