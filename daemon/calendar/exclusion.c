#include "daemon/calendar/exclusion.h"

#include "daemon/calendar/field.h"
#include "daemon/calendar/times.h"
#include "daemon/calendar/wall.h"
#include "proto/civil.h"
#include "proto/protocol.h"
#include "proto/reader.h"

/* A year starts on one of seven weekdays, and is a leap year or not. */
enum {
    YEAR_SHAPES = 14
};

static bool is_kept(int32_t year)
{
    return year >= CALENDAR_FIRST_YEAR && year <= CALENDAR_LAST_YEAR;
}

static void add_dates(struct exclusion_draft *draft, struct civil_date first,
                      struct civil_date last)
{
    for (int32_t year = (int32_t)nanos_max(first.year, CALENDAR_FIRST_YEAR);
         year <= last.year && year <= CALENDAR_LAST_YEAR; year++) {
        struct year_days *days = &draft->years[year - CALENDAR_FIRST_YEAR];
        if (year > first.year && year < last.year) {
            memset(days, 0xff, sizeof *days);
            continue;
        }
        for (int32_t month = year == first.year ? first.month : 1;
             month <= (year == last.year ? last.month : 12); month++) {
            const int32_t from = year == first.year && month == first.month ? first.day : 1;
            const int32_t to = year == last.year && month == last.month ? last.day : 31;
            days->months[month - 1] |= (uint32_t)(bits_below(to) & ~bits_below(from - 1));
        }
    }
}

void exclusion_add_days(struct exclusion_draft *draft, int64_t first, int64_t last)
{
    add_dates(draft, civil_date_of(first), civil_date_of(last));
}

/* Twice the weekday of its first day, and one more for a leap year. */
static void find_shapes(uint8_t shapes[EXCLUSION_YEARS])
{
    int32_t weekday =
        civil_weekday(civil_day_number((struct civil_date){CALENDAR_FIRST_YEAR, 1, 1}));
    for (int32_t index = 0; index < EXCLUSION_YEARS; index++) {
        const bool is_leap = civil_is_leap_year(CALENDAR_FIRST_YEAR + index);
        shapes[index] = (uint8_t)(2 * weekday + is_leap);
        weekday = (weekday + 365 + is_leap) % 7;
    }
}

static int32_t month_length(size_t month, bool is_leap)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month] + (month == 1 && is_leap);
}

static void add_year(struct year_days *restrict days, const struct year_days *restrict more)
{
    for (size_t month = 0; month < 12; month++)
        days->months[month] |= more->months[month];
}

static void add_calendar(struct exclusion_draft *draft, const uint8_t shapes[EXCLUSION_YEARS],
                         const struct calendar *calendar)
{
    uint32_t months[7][4];
    for (int32_t weekday = 0; weekday < 7; weekday++)
        for (int32_t length = 28; length <= 31; length++)
            months[weekday][length - 28] = wall_days(calendar, weekday, length);
    struct year_days years[YEAR_SHAPES];
    for (int32_t shape = 0; shape < YEAR_SHAPES; shape++) {
        int32_t weekday = shape / 2;
        for (size_t month = 0; month < 12; month++) {
            const int32_t extra = month_length(month, shape % 2) - 28;
            years[shape].months[month] =
                calendar->months >> (month + 1) & 1 ? months[weekday][extra] : 0;
            weekday += weekday + extra < 7 ? extra : extra - 7;
        }
    }
    for (size_t index = 0; index < EXCLUSION_YEARS; index++)
        if (calendar->years[index / 64] >> index % 64 & 1)
            add_year(&draft->years[index], &years[shapes[index]]);
}

/* Consumes "2027-12-24", whether or not there is such a day. */
static bool read_date(struct text *rest, struct civil_date *date)
{
    return read_number(rest, 4, 4, &date->year) && read_byte(rest, '-') &&
           read_number(rest, 1, 2, &date->month) && read_byte(rest, '-') &&
           read_number(rest, 1, 2, &date->day);
}

static bool read_range(struct text rest, struct civil_date *first, struct civil_date *last)
{
    read_spaces(&rest);
    if (!read_date(&rest, first))
        return false;
    *last = *first;
    read_spaces(&rest);
    if (read_literal(&rest, "..")) {
        read_spaces(&rest);
        if (!read_date(&rest, last))
            return false;
        read_spaces(&rest);
    }
    return rest.length == 0;
}

/* Whole dates with commas between them. In a calendar expression, a comma joins values of one
 * field. */
static bool is_list_of_dates(struct text rest)
{
    struct civil_date first;
    struct civil_date last;
    while (rest.bytes)
        if (!read_range(read_part(&rest, ','), &first, &last))
            return false;
    return true;
}

static bool exists(struct civil_date date)
{
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= civil_month_length(date.year, date.month);
}

static bool add_entry(struct exclusion_draft *draft, const uint8_t shapes[EXCLUSION_YEARS],
                      struct text entry, struct fault *fault)
{
    struct civil_date first;
    struct civil_date last;
    if (read_range(entry, &first, &last)) {
        if (!exists(first) || !exists(last))
            return REFUSE_VALUE(fault, "there is no such date; the form is year-month-day");
        if (civil_day_number(first) > civil_day_number(last))
            return REFUSE_VALUE(fault, "the range runs backwards");
        add_dates(draft, first, last);
        return true;
    }
    if (ascii_is_digit(read_peek(entry)) && !text_has_byte(entry, '-') &&
        !text_has_byte(entry, '~'))
        return REFUSE_VALUE(fault, "there is no date; write 2027-12-25, 2027-12-24..2027-12-26 or, "
                                   "for every year, *-12-25");
    struct calendar calendar;
    struct text zone;
    if (!calendar_parse_systemd(entry, &calendar, &zone, fault))
        return false;
    if (text_has_byte(entry, ':') || text_has_byte(entry, '@') || calendar.hours != 1)
        return REFUSE_VALUE(fault, "only whole days can be excluded; leave out the time of day");
    if (zone.bytes)
        return REFUSE_VALUE(fault, "\"%.*s\" cannot follow the days, which are always those of tz",
                            TEXT_ARGS(text_excerpt(zone)));
    add_calendar(draft, shapes, &calendar);
    return true;
}

bool exclusion_add_lines(struct exclusion_draft *draft, struct text lines, struct fault *fault)
{
    if (lines.length > LIMIT_EXCLUDE_BYTES)
        return REFUSE_VALUE(fault, "the list is longer than %zu KiB; use ranges",
                            LIMIT_EXCLUDE_BYTES / KIB);
    uint8_t shapes[EXCLUSION_YEARS];
    find_shapes(shapes);
    struct text line;
    for (int count = 0; field_next_line(&lines, &line);) {
        struct text rest = line;
        if (!field_trim_expression(&rest, TEXT("#;"), fault))
            return field_blame_line(line, fault);
        for (const char separator = is_list_of_dates(rest) ? ',' : '\n'; rest.bytes; count++) {
            if (count == LIMIT_EXCLUDES)
                return REFUSE_VALUE(fault, "the list has more than %d entries; use ranges",
                                    LIMIT_EXCLUDES);
            if (!add_entry(draft, shapes, read_part(&rest, separator), fault))
                return field_blame_line(line, fault);
        }
    }
    return true;
}

void exclusion_write(const struct exclusion_draft *draft, struct buffer *out)
{
    struct exclusion *exclusion = (void *)buffer_room(out, sizeof *exclusion + sizeof *draft);
    if (!exclusion)
        return;
    memset(exclusion, 0, sizeof *exclusion);
    uint8_t count = 0;
    for (int32_t index = 0; index < EXCLUSION_YEARS; index++) {
        struct year_days days = draft->years[index];
        const bool is_leap = civil_is_leap_year(CALENDAR_FIRST_YEAR + index);
        for (size_t month = 0; month < 12; month++)
            days.months[month] &= (uint32_t)bits_below(month_length(month, is_leap));
        uint8_t pattern = 0;
        while (pattern < count && memcmp(&exclusion->patterns[pattern], &days, sizeof days) != 0)
            pattern++;
        if (pattern == count)
            exclusion->patterns[count++] = days;
        exclusion->pattern_of[index] = pattern;
    }
    out->length += sizeof *exclusion + count * sizeof(struct year_days);
}

uint32_t exclusion_days(const struct exclusion *exclusion, int32_t year, int32_t month)
{
    if (!exclusion || !is_kept(year))
        return 0;
    return exclusion->patterns[exclusion->pattern_of[year - CALENDAR_FIRST_YEAR]].months[month - 1];
}

bool exclusion_has_day(const struct exclusion *exclusion, int64_t day)
{
    const struct civil_date date = civil_date_of(day);
    return has_bit(exclusion_days(exclusion, date.year, date.month), date.day - 1);
}
