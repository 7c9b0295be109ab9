/* The calendar events of systemd.time(7): [WEEKDAYS] [[YEAR-]MONTH-DAY] [HOUR:MINUTE[:SECOND]]
 * [ZONE] */
#include "daemon/calendar/field.h"
#include "proto/civil.h"
#include "proto/decimal.h"
#include "proto/reader.h"

#define FORM                                                                                       \
    "the form is \"Mon..Fri 2027-03-04 09:30:00 Europe/Berlin\", where any part may be left out"

static const struct {
    const char *name;
    const char *meaning;
} shorthands[] = {
    {"minutely", "*:*"},       {"hourly", "*:00"},         {"daily", "00:00"},
    {"weekly", "Mon"},         {"monthly", "*-01"},        {"quarterly", "01/3-01"},
    {"semiannually", "1,7-1"}, {"semi-annually", "1,7-1"}, {"biannually", "1,7-1"},
    {"bi-annually", "1,7-1"},  {"yearly", "01-01"},        {"annually", "01-01"},
    {"anually", "01-01"},
};

/* Consumes the fraction of a second, if one is next. systemd keeps microseconds. */
static nanos read_fraction(const struct field_parser *parser, struct text *rest)
{
    struct text ahead = *rest;
    if (parser->field != FIELD_SECOND || !read_byte(&ahead, '.') ||
        !ascii_is_digit(read_peek(ahead)))
        return 0;
    const struct decimal number = {.fraction = read_digits(&ahead)};
    *rest = ahead;
    const nanos micros = fine_nanos_round(decimal_times(&number, SECOND / MICROSECOND));
    return nanos_min(micros * MICROSECOND, SECOND - MICROSECOND);
}

static bool refuse_fractions(const struct field_parser *parser)
{
    return REFUSE_FIELD(parser, "has a fractional step or unlike fractions, but all its seconds "
                                "must share one fraction; for such a period, use every");
}

static bool read_step(const struct field_parser *parser, struct text *rest, int32_t *step)
{
    struct text ahead = *rest;
    if (read_byte(&ahead, '/') && read_digits(&ahead).length > 0 &&
        read_fraction(parser, &ahead) > 0)
        return refuse_fractions(parser);
    const bool has_step = read_peek(*rest) == '/';
    if (!field_read_step(parser, rest, step))
        return false;
    if (has_step)
        read_fraction(parser, rest);
    return true;
}

/* "*", "5" or "1..5", each with an optional step. */
static bool parse_range(const struct field_parser *parser, struct text rest)
{
    struct field_range range = field_whole_range(parser->field);
    nanos fraction = 0;
    bool open_ended = false;
    if (!read_byte(&rest, '*')) {
        if (!field_read_value(parser, &rest, &range.first))
            return false;
        fraction = read_fraction(parser, &rest);
        if (read_literal(&rest, "..")) {
            if (!field_read_value(parser, &rest, &range.last))
                return false;
            if (read_fraction(parser, &rest) < fraction)
                range.last--;
        } else if (read_peek(rest) == '/') {
            open_ended = true;
        } else {
            range.last = range.first;
        }
    }
    if (!read_step(parser, &rest, &range.step))
        return false;
    if (rest.length > 0)
        return REFUSE_FIELD(parser, "is not \"*\" or a list of values, ranges and steps, as in "
                                    "\"1,3..5,6/2\"");

    /* "~7/2" runs on toward the end of the month: 7, 5, 3 and 1 days from it. */
    if (open_ended && parser->field == FIELD_DAY_FROM_END)
        range = (struct field_range){(range.first - 1) % range.step + 1, range.first, range.step};
    if (parser->field == FIELD_SECOND) {
        if (parser->calendar->seconds != 0 && parser->calendar->fraction != fraction)
            return refuse_fractions(parser);
        parser->calendar->fraction = (uint32_t)fraction;
    }
    return field_add(parser, range);
}

static bool parse_field(enum field field, struct text text, struct calendar *calendar,
                        struct fault *fault)
{
    const struct field_parser parser = {field, text, calendar, fault};
    do {
        if (!parse_range(&parser, read_part(&text, ',')))
            return false;
    } while (text.bytes);
    return true;
}

/* Monday is 1 and Sunday 7, since a range may not pass the end of the week. */
static bool read_weekday(const struct field_parser *parser, struct text *rest, int32_t *weekday)
{
    *weekday = field_value_of_name(FIELD_WEEKDAY, read_letters(rest));
    if (*weekday == 0)
        *weekday = 7;
    return *weekday > 0 ||
           REFUSE_FIELD(parser, "is not a list of days, as in \"Mon..Wed,Sat\", or a shorthand: "
                                "minutely, hourly, daily, weekly, monthly, quarterly, "
                                "semiannually or yearly");
}

static bool starts_with_weekday(struct text word)
{
    return field_value_of_name(FIELD_WEEKDAY, read_letters(&word)) >= 0;
}

/* A list may end in a comma, as in "Wed, 17:48", and go on in the next word. */
static bool read_weekdays(struct text *expression, struct calendar *calendar, struct fault *fault)
{
    if (!ascii_is_letter(read_peek(*expression)))
        return parse_field(FIELD_WEEKDAY, TEXT("*"), calendar, fault);
    bool comma;
    do {
        struct text rest = read_word(expression);
        const struct field_parser parser = {FIELD_WEEKDAY, rest, calendar, fault};
        do {
            struct field_range range = {.step = 1};
            if (!read_weekday(&parser, &rest, &range.first))
                return false;
            range.last = range.first;
            if ((read_literal(&rest, "..") || read_byte(&rest, '-')) &&
                !read_weekday(&parser, &rest, &range.last))
                return false;
            comma = read_byte(&rest, ',');
            if (!comma && rest.length > 0)
                return REFUSE_FIELD(&parser, "needs commas between days, and a space after them");
            if (!field_add(&parser, range))
                return false;
        } while (rest.length > 0);
    } while (comma && starts_with_weekday(*expression));
    return true;
}

static bool parse_date(struct text date, struct calendar *calendar, struct fault *fault)
{
    size_t day_at = date.length;
    while (day_at > 0 && date.bytes[day_at - 1] != '-' && date.bytes[day_at - 1] != '~')
        day_at--;
    if (day_at == 0)
        return REFUSE_VALUE(fault, "\"%.*s\" is neither a date nor a time; " FORM,
                            TEXT_ARGS(text_excerpt(date)));
    struct text month = read_bytes(&date, day_at - 1);
    const enum field day_field = read_byte(&date, '-') ? FIELD_DAY : FIELD_DAY_FROM_END;
    if (day_field == FIELD_DAY_FROM_END)
        read_byte(&date, '~');
    const struct text year = text_has_byte(month, '-') ? read_part(&month, '-') : TEXT("*");
    return parse_field(FIELD_YEAR, year, calendar, fault) &&
           parse_field(FIELD_MONTH, month, calendar, fault) &&
           parse_field(day_field, date, calendar, fault);
}

static bool parse_time(struct text time, struct calendar *calendar, struct fault *fault)
{
    const struct text hour = read_part(&time, ':');
    const struct text minute = read_part(&time, ':');
    calendar->follows_wall = read_peek(hour) == '*' || read_peek(minute) == '*';
    return parse_field(FIELD_HOUR, hour, calendar, fault) &&
           parse_field(FIELD_MINUTE, minute, calendar, fault) &&
           parse_field(FIELD_SECOND, time.bytes ? time : TEXT("0"), calendar, fault);
}

static struct text peek_word(struct text rest)
{
    return read_word(&rest);
}

/* Reads up to the zone. */
static bool read_event(struct text *rest, struct calendar *calendar, struct fault *fault)
{
    if (!read_weekdays(rest, calendar, fault))
        return false;
    const bool has_date = rest->length > 0 && !ascii_is_letter(read_peek(*rest)) &&
                          !text_has_byte(peek_word(*rest), ':');
    if (!parse_date(has_date ? read_word(rest) : TEXT("*-*"), calendar, fault))
        return false;
    const struct text time = peek_word(*rest);
    if (text_has_byte(time, ':') && text_has_byte(time, 'T'))
        return REFUSE_VALUE(fault, "\"%.*s\" needs a space in place of its \"T\"; " FORM,
                            TEXT_ARGS(text_excerpt(time)));
    return parse_time(text_has_byte(time, ':') ? read_word(rest) : TEXT("0:0"), calendar, fault);
}

/* "@1798195262", after its '@': that one second. */
static bool parse_unix_time(struct text word, struct calendar *calendar, struct fault *fault)
{
    nanos time;
    if (!decimal_plain_seconds(word, INSTANT_MAX, &time))
        return REFUSE_VALUE(fault, "\"@\" must be followed by Unix seconds, up to the year 2200; "
                                   "@daily and its kin are cron's, and have no \"@\" in calendar");
    const struct civil_date date = civil_date_of(time / DAY);
    const int32_t second = (int32_t)(time % DAY / SECOND);
    const struct {
        enum field field;
        int32_t value;
    } values[] = {
        {FIELD_YEAR, date.year},     {FIELD_MONTH, date.month},        {FIELD_DAY, date.day},
        {FIELD_HOUR, second / 3600}, {FIELD_MINUTE, second / 60 % 60}, {FIELD_SECOND, second % 60},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        field_add(&(struct field_parser){values[i].field, word, calendar, fault},
                  (struct field_range){values[i].value, values[i].value, 1});
    return parse_field(FIELD_WEEKDAY, TEXT("*"), calendar, fault);
}

static bool read_shorthand_or_event(struct text *rest, struct calendar *calendar,
                                    struct fault *fault)
{
    const struct text first = peek_word(*rest);
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        if (text_is_word(first, shorthands[i].name)) {
            read_word(rest);
            struct text meaning = text_of(shorthands[i].meaning);
            return read_event(&meaning, calendar, fault);
        }
    }
    return read_event(rest, calendar, fault);
}

static bool take_zone(struct text rest, struct text *zone, struct fault *fault)
{
    if (rest.length == 0)
        return true;
    if (text_is_word(rest, "am") || text_is_word(rest, "pm"))
        return REFUSE_VALUE(fault, "the calendar expression has am or pm; use the 24-hour clock");
    if (!ascii_is_letter(read_peek(rest)) || peek_word(rest).length != rest.length ||
        starts_with_weekday(rest))
        return REFUSE_VALUE(fault,
                            "the calendar expression goes on with \"%.*s\", where only a zone may "
                            "follow; " FORM,
                            TEXT_ARGS(text_excerpt(rest)));
    *zone = text_is_word(rest, "UTC") ? TEXT("UTC") : rest;
    return true;
}

/* Drops the "OnCalendar=" of a line from a .timer file. */
static bool drop_key(struct text *expression, struct fault *fault)
{
    if (!text_has_byte(*expression, '='))
        return true;
    const struct text key = text_trimmed(read_part(expression, '='));
    if (!text_is_word(key, "OnCalendar"))
        return REFUSE_VALUE(fault,
                            "\"%.*s=\" is not \"OnCalendar=\"; the spans of a .timer file go in "
                            "after, every and jitter",
                            TEXT_ARGS(text_excerpt(key)));
    return field_trim_expression(expression, TEXT(""), fault);
}

static bool looks_like_cron(struct text rest)
{
    const bool has_time = text_has_byte(rest, ':');
    int words = 0;
    for (; rest.length > 0; words++)
        read_word(&rest);
    return words >= 5 && !has_time;
}

bool calendar_parse_systemd(struct text expression, struct calendar *calendar, struct text *zone,
                            struct fault *fault)
{
    *calendar = (struct calendar){0};
    *zone = (struct text){0};
    if (!field_trim_expression(&expression, TEXT("#;"), fault) || !drop_key(&expression, fault))
        return false;
    if (!ascii_is_letter(read_peek(expression)) && looks_like_cron(expression))
        return REFUSE_VALUE(fault, "\"%.*s\" looks like a cron expression; give it in cron",
                            TEXT_ARGS(text_excerpt(expression)));

    const bool is_unix_time = read_byte(&expression, '@');
    if (!(is_unix_time ? parse_unix_time(read_word(&expression), calendar, fault)
                       : read_shorthand_or_event(&expression, calendar, fault)) ||
        !take_zone(expression, zone, fault))
        return false;
    if (is_unix_time)
        *zone = TEXT("UTC");
    return field_finish_expression(calendar, fault);
}
