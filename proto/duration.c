#include "proto/duration.h"

#include "proto/decimal.h"
#include "proto/reader.h"

#define WEEK (7 * DAY)
#define NO_FIXED_LENGTH 0

#define EXAMPLES "write seconds as a number, or as in \"90s\", \"1h30m\", \"PT5M\" or \"01:30:00\""

struct unit {
    nanos length;
    const char *names[8];
};

/* The commonest first. The two micro signs are U+00B5 and U+03BC. */
static const struct unit units[] = {
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {MILLISECOND, {"ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds"}},
    {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {DAY, {"d", "day", "days"}},
    {WEEK, {"w", "wk", "wks", "week", "weeks"}},
    {MICROSECOND, {"us", "µs", "μs", "usec", "usecs", "micros", "microsecond", "microseconds"}},
    {NO_FIXED_LENGTH, {"mo", "mos", "mon", "mth", "mths", "month", "months"}},
    {NO_FIXED_LENGTH, {"y", "yr", "yrs", "year", "years"}},
};

struct parser {
    struct text quoted; /* for messages */
    struct text rest;
    struct fine_nanos sum;
    struct fault *fault;
};

static bool refuse(const struct parser *parser, const char *reason)
{
    return REFUSE_VALUE(parser->fault, "the duration \"%.*s\" %s", TEXT_ARGS(parser->quoted),
                        reason);
}

static bool refuse_unreadable(const struct parser *parser)
{
    return REFUSE_VALUE(parser->fault, "\"%.*s\" is not a duration; " EXAMPLES,
                        TEXT_ARGS(parser->quoted));
}

static bool refuse_months(const struct parser *parser)
{
    return refuse(parser, "counts months or years, which have no fixed length; use days, as in "
                          "\"30d\", or a cron or calendar schedule");
}

static bool read_amount(struct parser *parser, struct decimal *amount)
{
    if (!decimal_read(&parser->rest, amount))
        return refuse_unreadable(parser);
    struct text ahead = parser->rest;
    if (read_byte(&ahead, ',') && ascii_is_digit(read_peek(ahead)))
        return refuse(parser, "is ambiguous: a comma may mark decimals or thousands; use a "
                              "decimal point, as in \"1.5h\", and no separators");
    return true;
}

static void add(struct parser *parser, const struct decimal *amount, nanos unit)
{
    parser->sum = fine_nanos_add(parser->sum, decimal_times(amount, unit));
}

static const struct unit *find_unit(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < COUNT_OF(units[i].names) && units[i].names[j]; j++)
            if (text_is_word(name, units[i].names[j]))
                return &units[i];
    return NULL;
}

static bool read_unit(struct parser *parser, nanos *length)
{
    read_spaces(&parser->rest);
    const struct text name = read_letters(&parser->rest);
    if (name.length == 0 && parser->rest.length > 0 && !ascii_is_digit(read_peek(parser->rest)))
        return refuse_unreadable(parser);
    if (name.length == 0)
        return refuse(parser, "has a number with no unit; give each its own, as in \"1h30m\"");
    if (text_equal(name, TEXT("M")))
        return refuse(parser, "is ambiguous: \"M\" may mean minutes or months; write \"m\" or "
                              "\"min\" for minutes, and months as days");

    const struct unit *unit = find_unit(name);
    if (!unit)
        return REFUSE_VALUE(parser->fault,
                            "the duration \"%.*s\" has the unknown unit \"%.*s\"; the units are "
                            "us, ms, s, m, h, d and w",
                            TEXT_ARGS(parser->quoted), TEXT_ARGS(text_excerpt(name)));
    *length = unit->length;
    return unit->length != NO_FIXED_LENGTH || refuse_months(parser);
}

/* "90", "1h30m", "1 hour, 30 min and 5 s" */
static bool parse_terms(struct parser *parser)
{
    for (bool first = true;; first = false) {
        struct decimal amount;
        nanos unit = SECOND;
        if (!read_amount(parser, &amount))
            return false;
        if (!(first && parser->rest.length == 0) && !read_unit(parser, &unit))
            return false;
        add(parser, &amount, unit);
        if (parser->rest.length == 0)
            return true;
        read_byte(&parser->rest, ',');
        read_spaces(&parser->rest);
        read_literal(&parser->rest, "and");
        read_spaces(&parser->rest);
    }
}

/* ISO 8601, after its "P". Libraries write "P0Y0M1D", so no years and no months are fine. */
static bool parse_iso(struct parser *parser)
{
    static const struct {
        const char *letter;
        bool after_t;
        nanos length;
    } parts[] = {
        {"Y", false, NO_FIXED_LENGTH},
        {"M", false, NO_FIXED_LENGTH},
        {"W", false, WEEK},
        {"D", false, DAY},
        {"H", true, HOUR},
        {"M", true, MINUTE},
        {"S", true, SECOND},
    };
    bool after_t = false;
    size_t part = 0;
    do {
        after_t = after_t || read_literal(&parser->rest, "T");
        struct decimal amount;
        if (!read_amount(parser, &amount))
            return false;
        while (part < COUNT_OF(parts) &&
               !(parts[part].after_t == after_t && read_literal(&parser->rest, parts[part].letter)))
            part++;
        if (part == COUNT_OF(parts))
            return refuse(parser, "is not in ISO 8601's order, which is \"P1W2DT3H4M5S\"");
        if (parts[part].length == NO_FIXED_LENGTH && decimal_times(&amount, YEAR).whole > 0)
            return refuse_months(parser);
        add(parser, &amount, parts[part++].length);
    } while (parser->rest.length > 0);
    return true;
}

/* "H:MM:SS", with any number of hours and an optional fraction. */
static bool parse_clock(struct parser *parser)
{
    struct text *rest = &parser->rest;
    const struct decimal hours = {.whole = read_digits(rest)};
    int32_t minutes;
    int32_t seconds;
    if (hours.whole.length == 0 || !read_byte(rest, ':') || !read_number(rest, 1, 2, &minutes))
        return refuse_unreadable(parser);
    if (rest->length == 0 || read_peek(*rest) == '.')
        return refuse(parser, "is ambiguous: it may mean hours and minutes, or minutes and "
                              "seconds; write H:MM:SS, or units as in \"5m\" or \"5h\"");
    if (!read_byte(rest, ':') || !read_number(rest, 1, 2, &seconds))
        return refuse_unreadable(parser);
    struct decimal fraction = {0};
    if (read_byte(rest, '.'))
        fraction.fraction = read_digits(rest);
    if (rest->length > 0)
        return refuse_unreadable(parser);
    if (minutes > 59 || seconds > 59)
        return refuse(parser, "is out of range: in H:MM:SS, minutes and seconds are 0-59");

    parser->sum.whole = minutes * MINUTE + seconds * SECOND;
    add(parser, &hours, HOUR);
    add(parser, &fraction, SECOND);
    return true;
}

/* Reads the size of a duration. A minus sign is refused unless there is a `negative` to set. */
static bool parse(struct text text, struct fine_nanos *size, bool *negative, struct fault *fault)
{
    struct parser parser = {text_excerpt(text), text_trimmed(text), {0}, fault};
    if (parser.rest.length == 0)
        return REFUSE_VALUE(fault, "the duration is empty; " EXAMPLES);
    const bool minus = read_byte(&parser.rest, '-');
    if (minus || read_byte(&parser.rest, '+'))
        read_spaces(&parser.rest);

    const bool parsed = read_literal(&parser.rest, "P")   ? parse_iso(&parser)
                        : text_has_byte(parser.rest, ':') ? parse_clock(&parser)
                                                          : parse_terms(&parser);
    if (!parsed)
        return false;
    if (negative)
        *negative = minus;
    else if (minus && (parser.sum.whole > 0 || parser.sum.billionths > 0))
        return refuse(&parser, "is negative; it must be 0 or more");
    if (fine_nanos_round(parser.sum) > DURATION_MAX)
        return refuse(&parser, "is over 100 years, the longest allowed");
    *size = parser.sum;
    return true;
}

bool duration_parse(struct text text, nanos *duration, struct fault *fault)
{
    if (decimal_plain_seconds(text, DURATION_MAX, duration))
        return true;
    struct fine_nanos size;
    if (!parse(text, &size, NULL, fault))
        return false;
    *duration = fine_nanos_round(size);
    return true;
}

bool duration_parse_signed(struct text text, nanos *duration, struct fault *fault)
{
    struct fine_nanos size;
    bool negative;
    if (!parse(text, &size, &negative, fault))
        return false;
    *duration = negative ? -fine_nanos_round(size) : fine_nanos_round(size);
    return true;
}

bool duration_parse_fine(struct text text, struct fine_nanos *duration, struct fault *fault)
{
    return parse(text, duration, NULL, fault);
}
