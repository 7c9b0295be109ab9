#include "daemon/calendar/field.h"

#include <strings.h>

#include "daemon/calendar/times.h"
#include "daemon/calendar/wall.h"
#include "proto/reader.h"

#define ALL_DAYS (UINT32_MAX - 1)
#define ALL_WEEKDAYS ((UINT64_C(1) << 7 * CALENDAR_LAST_WEEK) - 1)
#define SUNDAYS (ALL_WEEKDAYS / 0x7f)

static const char *const month_names[] = {
    "january", "february",  "march",   "april",    "may",      "june", "july",
    "august",  "september", "october", "november", "december", NULL,
};

static const char *const weekday_names[] = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", NULL,
};

static const struct {
    const char *name;
    const char *allowed;
    int32_t low;
    int32_t high;
    const char *const *value_names; /* from `low` */
} fields[] = {
    [FIELD_SECOND] = {"second", "0-59", 0, 59, NULL},
    [FIELD_MINUTE] = {"minute", "0-59", 0, 59, NULL},
    [FIELD_HOUR] = {"hour", "0-23", 0, 23, NULL},
    [FIELD_DAY] = {"day of month", "1-31", 1, 31, NULL},
    [FIELD_DAY_FROM_END] = {"day of month", "1-31, counted from the end", 1, 31, NULL},
    [FIELD_MONTH] = {"month", "1-12, or Jan-Dec", 1, 12, month_names},
    [FIELD_WEEKDAY] = {"day of week", "Mon-Sun, or in cron 0-7", 0, 7, weekday_names},
    [FIELD_YEAR] = {"year", "1970-2200", 1970, 2200, NULL},
};

void field_fault(const struct field_parser *parser, const char *reason)
{
    fault_set(parser->fault, FAULT_INVALID_PARAMS, NULL, "the %s field \"%.*s\" %s (allowed: %s)",
              fields[parser->field].name, TEXT_ARGS(text_excerpt(parser->text)), reason,
              fields[parser->field].allowed);
}

struct field_range field_whole_range(enum field field)
{
    return (struct field_range){fields[field].low, fields[field].high, 1};
}

int32_t field_value_of_name(enum field field, struct text name)
{
    const char *const *names = fields[field].value_names;
    for (int32_t i = 0; names && names[i] && name.length >= 3; i++)
        if (name.length <= strlen(names[i]) && strncasecmp(name.bytes, names[i], name.length) == 0)
            return fields[field].low + i;
    return -1;
}

bool field_read_value(const struct field_parser *parser, struct text *rest, int32_t *value)
{
    const struct text name = read_letters(rest);
    if (name.length > 0) {
        *value = field_value_of_name(parser->field, name);
        return *value >= 0 || REFUSE_FIELD(parser, "has a word that is none of its values");
    }
    if (!ascii_is_digit(read_peek(*rest)))
        return REFUSE_FIELD(parser, "lacks a value where one is needed");
    if (!read_number(rest, 1, 9, value))
        return REFUSE_FIELD(parser, "is out of range");
    if (parser->field == FIELD_YEAR && *value < 100)
        *value += *value < 70 ? 2000 : 1900;
    return (*value >= fields[parser->field].low && *value <= fields[parser->field].high) ||
           REFUSE_FIELD(parser, "is out of range");
}

bool field_read_step(const struct field_parser *parser, struct text *rest, int32_t *step)
{
    if (!read_byte(rest, '/'))
        return true;
    if (!read_number(rest, 1, 9, step) || *step == 0)
        return REFUSE_FIELD(parser, "needs a step of 1 or more after its \"/\"");
    /* Debian's cron takes "every 90 minutes" in this form, and runs it hourly. */
    if (*step > fields[parser->field].high - fields[parser->field].low + 1)
        return REFUSE_FIELD(parser, "has a step longer than the field, and a step never carries "
                                    "into the next field; for such a period, use every");
    return true;
}

static void add_years(struct calendar *calendar, int32_t first, int32_t last)
{
    const int32_t end = last + 1 - CALENDAR_FIRST_YEAR;
    for (int32_t bit = first - CALENDAR_FIRST_YEAR; bit < end; bit = (bit / 64 + 1) * 64)
        calendar->years[bit / 64] |= (end - bit < 64 ? bits_below(end - bit) : UINT64_MAX)
                                     << bit % 64;
}

static void add_value(struct calendar *calendar, enum field field, int32_t value)
{
    switch (field) {
    case FIELD_SECOND:
        calendar->seconds |= UINT64_C(1) << value;
        break;
    case FIELD_MINUTE:
        calendar->minutes |= UINT64_C(1) << value;
        break;
    case FIELD_HOUR:
        calendar->hours |= UINT32_C(1) << value;
        break;
    case FIELD_DAY:
        calendar->days |= UINT32_C(1) << value;
        break;
    case FIELD_DAY_FROM_END:
        calendar->days_from_end |= UINT32_C(1) << (32 - value);
        break;
    case FIELD_MONTH:
        calendar->months |= (uint16_t)(1U << value);
        break;
    case FIELD_WEEKDAY:
        calendar->weekdays |= SUNDAYS << value % 7;
        break;
    case FIELD_YEAR:
        add_years(calendar, value, value);
        break;
    }
}

bool field_add(const struct field_parser *parser, struct field_range range)
{
    if (range.first > range.last)
        return REFUSE_FIELD(parser, "has a range that runs backwards; to wrap around, list two "
                                    "ranges with a comma between them");
    const bool every_year = parser->field == FIELD_YEAR && range.step == 1 &&
                            range.first == fields[FIELD_YEAR].low &&
                            range.last == fields[FIELD_YEAR].high;
    if (every_year) {
        memset(parser->calendar->years, 0xff, sizeof parser->calendar->years);
        return true;
    }
    if (parser->field == FIELD_YEAR && range.step == 1) {
        add_years(parser->calendar, range.first, range.last);
        return true;
    }
    for (int32_t value = range.first; value <= range.last; value += range.step)
        add_value(parser->calendar, parser->field, value);
    return true;
}

bool field_trim_expression(struct text *expression, struct text comment_marks, struct fault *fault)
{
    if (expression->length > EXPRESSION_BYTES)
        return REFUSE_VALUE(fault, "the expression is longer than %d bytes; use ranges and steps",
                            EXPRESSION_BYTES);
    struct text kept = text_trimmed(*expression);
    struct text rest = kept;
    while (rest.length > 0 && !text_has_byte(comment_marks, read_peek(rest)))
        read_word(&rest);
    kept.length -= rest.length;
    /* A comment ends with its line, so a second line would be lost in it. */
    if (text_has_byte(rest, '\n') || text_has_byte(text_trimmed(kept), '\n'))
        return REFUSE_VALUE(fault, "the expression has more than one line; set a timer for each");
    *expression = text_trimmed(kept);
    return expression->length > 0 || field_refuse_empty(fault);
}

bool field_refuse_empty(struct fault *fault)
{
    return REFUSE_VALUE(fault, "the expression is empty or only a comment; write \"0 9 * * 1-5\" "
                               "for cron, or \"Mon..Fri 09:00\" for calendar");
}

bool field_next_line(struct text *rest, struct text *line)
{
    while (rest->bytes) {
        *line = text_trimmed(read_part(rest, '\n'));
        if (line->length > 0 && read_peek(*line) != '#')
            return true;
    }
    return false;
}

bool field_blame_line(struct text line, struct fault *fault)
{
    const struct fault cause = *fault;
    return REFUSE_VALUE(fault, "in \"%.*s\", %s", TEXT_ARGS(text_excerpt(line)), cause.message);
}

bool field_finish_expression(struct calendar *calendar, struct fault *fault)
{
    const bool every_date = calendar->days == ALL_DAYS || calendar->days_from_end == ALL_DAYS;
    const bool every_weekday = (calendar->weekdays & ALL_WEEKDAYS) == ALL_WEEKDAYS;
    if (every_date || (calendar->either_day && every_weekday)) {
        calendar->days = ALL_DAYS;
        calendar->days_from_end = 0;
    }
    if (every_weekday || (calendar->either_day && every_date))
        calendar->weekdays = ALL_WEEKDAYS;
    if (every_date || every_weekday)
        calendar->either_day = false;

    int64_t first;
    return wall_count(calendar, 0, INSTANT_MAX / SECOND, 1, &first) > 0 ||
           REFUSE_VALUE(fault, "the expression can never fire: no date has that day of month, "
                               "month, year and day of week together");
}
