#include "proto/instant.h"

#include "proto/civil.h"
#include "proto/decimal.h"
#include "proto/reader.h"

#define EXAMPLES                                                                                   \
    "write Unix seconds, or as in \"2027-03-04\", \"2027-03-04 09:30\" or "                        \
    "\"2027-03-04T09:30:00+01:00\""
#define TOO_EARLY "is before 1970, the earliest year allowed"
#define TOO_LATE "is after 2200, the latest year allowed"

struct parser {
    struct text quoted; /* for messages */
    struct text rest;
    struct fault *fault;
};

static bool refuse(const struct parser *parser, const char *reason)
{
    return REFUSE_VALUE(parser->fault, "the instant \"%.*s\" %s", TEXT_ARGS(parser->quoted),
                        reason);
}

static bool refuse_unreadable(const struct parser *parser)
{
    return REFUSE_VALUE(parser->fault, "\"%.*s\" is not an instant; " EXAMPLES,
                        TEXT_ARGS(parser->quoted));
}

static bool check_field(const struct parser *parser, const char *field, int32_t value, int32_t low,
                        int32_t high)
{
    return (value >= low && value <= high) ||
           REFUSE_VALUE(parser->fault, "the instant \"%.*s\" has %s %d; the range is %d-%d",
                        TEXT_ARGS(parser->quoted), field, value, low, high);
}

static bool refuse_large_number(const struct parser *parser, const struct decimal *number)
{
    static const struct {
        nanos unit;
        const char *reason;
    } guesses[] = {
        {MILLISECOND, "is after 2200 and looks like milliseconds; give Unix seconds"},
        {MICROSECOND, "is after 2200 and looks like microseconds; give Unix seconds"},
        {1, "is after 2200 and looks like nanoseconds; give Unix seconds"},
    };
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        const nanos time = decimal_times(number, guesses[i].unit).whole;
        if (time >= 3 * YEAR && time <= INSTANT_MAX)
            return refuse(parser, guesses[i].reason);
    }
    return refuse(parser, TOO_LATE);
}

static bool take_number(const struct parser *parser, const struct decimal *number, bool negative,
                        struct instant *instant)
{
    const nanos time = fine_nanos_round(decimal_times(number, SECOND));
    if (negative && time > 0)
        return refuse(parser, TOO_EARLY);
    if (time > INSTANT_MAX)
        return refuse_large_number(parser, number);
    *instant = (struct instant){.time = time};
    return true;
}

/* "03/04/2027", "3.4.27", "03-04-2027" */
static bool starts_with_day_or_month(struct text rest)
{
    int32_t number;
    if (!read_number(&rest, 1, 2, &number))
        return false;
    return (read_byte(&rest, '/') || read_byte(&rest, '.') || read_byte(&rest, '-')) &&
           read_number(&rest, 1, 2, &number);
}

static bool read_date(struct parser *parser, struct civil_date *date)
{
    struct text *rest = &parser->rest;
    if (starts_with_day_or_month(*rest))
        return refuse(parser, "is ambiguous: the day or the month may come first; write "
                              "YYYY-MM-DD, as in \"2027-03-04\"");
    if (!read_number(rest, 4, 9, &date->year) || !read_byte(rest, '-') ||
        !read_number(rest, 1, 2, &date->month) || !read_byte(rest, '-') ||
        !read_number(rest, 1, 2, &date->day))
        return refuse_unreadable(parser);
    /* An offset can bring the years on either side into range. */
    if (date->year < 1969 || date->year > 2201)
        return refuse(parser, date->year < 1969 ? TOO_EARLY : TOO_LATE);
    return check_field(parser, "month", date->month, 1, 12) &&
           check_field(parser, "day", date->day, 1, civil_month_length(date->year, date->month));
}

static bool read_time_of_day(struct parser *parser, nanos *time)
{
    struct text *rest = &parser->rest;
    int32_t hour;
    int32_t minute;
    int32_t second = 0;
    struct decimal fraction = {0};
    if (!read_number(rest, 1, 2, &hour) || !read_byte(rest, ':') ||
        !read_number(rest, 2, 2, &minute))
        return refuse_unreadable(parser);
    if (read_byte(rest, ':')) {
        if (!read_number(rest, 2, 2, &second))
            return refuse_unreadable(parser);
        /* `date -Ins` writes a comma. */
        if (read_byte(rest, '.') || read_byte(rest, ',')) {
            fraction.fraction = read_digits(rest);
            if (fraction.fraction.length == 0)
                return refuse_unreadable(parser);
        }
    }
    /* Unix time has no leap seconds, so one reads as the second after it. */
    const bool leap_second = second == 60 && minute % 15 == 14;
    if (!check_field(parser, "hour", hour, 0, 23) ||
        !check_field(parser, "minute", minute, 0, 59) ||
        (!leap_second && !check_field(parser, "second", second, 0, 59)))
        return false;
    *time = hour * HOUR + minute * MINUTE + second * SECOND +
            fine_nanos_round(decimal_times(&fraction, SECOND));
    return true;
}

/* "Z", "UTC", "+01:00", "+0100" or "+01", which must end the text. */
static bool read_offset(struct parser *parser, nanos *offset)
{
    struct text *rest = &parser->rest;
    if (text_is_word(*rest, "Z") || text_is_word(*rest, "UTC") || text_is_word(*rest, "GMT"))
        return true;
    if (text_is_word(*rest, "am") || text_is_word(*rest, "pm"))
        return refuse(parser, "has am or pm; use the 24-hour clock");
    if (ascii_is_letter(read_peek(*rest)))
        return refuse(parser, "ends in a word; give an offset such as \"+01:00\" or \"Z\", or "
                              "leave it out and name the zone in tz");

    const bool west = read_byte(rest, '-');
    if (!west && !read_byte(rest, '+'))
        return refuse_unreadable(parser);
    const size_t length = rest->length;
    int32_t hours;
    int32_t minutes = 0;
    if (!read_number(rest, 2, 4, &hours))
        return refuse_unreadable(parser);
    const size_t digits = length - rest->length;
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (digits == 3 || (read_byte(rest, ':') && !read_number(rest, 2, 2, &minutes))) {
        return refuse_unreadable(parser);
    }
    if (rest->length > 0)
        return refuse_unreadable(parser);
    *offset = (west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return check_field(parser, "offset hour", hours, 0, 23) &&
           check_field(parser, "offset minute", minutes, 0, 59);
}

static bool parse_date_and_time(struct parser *parser, struct instant *instant)
{
    struct text *rest = &parser->rest;
    struct civil_date date;
    nanos time_of_day = 0;
    nanos offset = 0;
    if (!read_date(parser, &date))
        return false;
    const bool has_time =
        read_literal(rest, "T") || (read_spaces(rest) && !ascii_is_letter(read_peek(*rest)));
    if (has_time && !read_time_of_day(parser, &time_of_day))
        return false;
    /* "2027-03-04-09:30" is more likely a time than an offset. */
    if (!has_time && rest->length > 0 && !ascii_is_letter(read_peek(*rest)))
        return refuse_unreadable(parser);
    read_spaces(rest);
    const bool needs_zone = rest->length == 0;
    if (!needs_zone && !read_offset(parser, &offset))
        return false;

    const nanos time = civil_day_number(date) * DAY + time_of_day - offset;
    const nanos slack = needs_zone ? DAY : 0;
    if (time < -slack || time > INSTANT_MAX + slack)
        return refuse(parser, time < 0 ? TOO_EARLY : TOO_LATE);
    *instant = (struct instant){time, needs_zone};
    return true;
}

bool instant_parse(struct text text, struct instant *instant, struct fault *fault)
{
    if (decimal_plain_seconds(text, INSTANT_MAX, &instant->time)) {
        instant->needs_zone = false;
        return true;
    }
    struct parser parser = {text_excerpt(text), text_trimmed(text), fault};
    if (parser.rest.length == 0)
        return REFUSE_VALUE(fault, "the instant is empty; " EXAMPLES);

    /* date(1) and systemd mark Unix seconds with '@'. */
    struct text ahead = parser.rest;
    read_byte(&ahead, '@');
    const bool negative = read_byte(&ahead, '-');
    struct decimal number;
    if (decimal_read(&ahead, &number) && ahead.length == 0)
        return take_number(&parser, &number, negative, instant);
    return parse_date_and_time(&parser, instant);
}

bool instant_check(nanos time, struct fault *fault)
{
    return (time >= 0 && time <= INSTANT_MAX) ||
           REFUSE_VALUE(fault, "the instant %s", time < 0 ? TOO_EARLY : TOO_LATE);
}
