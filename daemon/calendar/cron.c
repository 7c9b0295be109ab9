/* Debian's crontab(5) syntax, with an optional seconds field, "L", "#" and "?". */
#include "daemon/calendar/field.h"
#include "proto/reader.h"

#define FIELDS "minute, hour, day of month, month and day of week, with optional seconds in front"

enum {
    PLAIN_FIELDS = 5,
    MOST_FIELDS = 6,
};

static const enum field field_order[MOST_FIELDS] = {
    FIELD_SECOND, FIELD_MINUTE, FIELD_HOUR, FIELD_DAY, FIELD_MONTH, FIELD_WEEKDAY,
};

static const struct {
    const char *name;
    const char *fields;
} shorthands[] = {
    {"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},   {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
};

static bool check_item_end(const struct field_parser *parser, struct text rest)
{
    return rest.length == 0 ||
           REFUSE_FIELD(parser, "is not \"*\" or a list of values, ranges and steps, as in "
                                "\"1,3-5,6-12/2\"");
}

/* "*", "5" or "1-5", each with an optional step. */
static bool parse_range(const struct field_parser *parser, struct text rest)
{
    struct field_range range = field_whole_range(parser->field);
    if (!read_byte(&rest, '*')) {
        if (!field_read_value(parser, &rest, &range.first))
            return false;
        if (read_byte(&rest, '-')) {
            if (!field_read_value(parser, &rest, &range.last))
                return false;
            if (parser->field == FIELD_WEEKDAY && range.last == 0 && range.first > 0)
                range.last = 7;
        } else if (read_peek(rest) != '/') {
            range.last = range.first;
        }
    }
    return field_read_step(parser, &rest, &range.step) && check_item_end(parser, rest) &&
           field_add(parser, range);
}

static bool ends_with_letter(struct text item, const char *letter)
{
    return item.length > 0 && text_is_word((struct text){item.bytes + item.length - 1, 1}, letter);
}

/* Also "L", the last day, and "L-3", three days before it. */
static bool parse_day(const struct field_parser *parser, struct text rest)
{
    if (ends_with_letter(rest, "W"))
        return REFUSE_FIELD(parser, "has \"W\" (the nearest working day), which is not supported; "
                                    "name a day of week, as in \"Mon#1\" or \"FriL\"");
    if (!read_literal(&rest, "L"))
        return parse_range(parser, rest);

    int32_t before = 0;
    if (read_byte(&rest, '-') && (!read_number(&rest, 1, 2, &before) || before > 30))
        return REFUSE_FIELD(parser, "needs 0 to 30 days after \"L-\"");
    struct field_parser from_end = *parser;
    from_end.field = FIELD_DAY_FROM_END;
    return check_item_end(parser, rest) &&
           field_add(&from_end, (struct field_range){before + 1, before + 1, 1});
}

/* Also "5#2", the second Friday, and "5L", the last. */
static bool parse_weekday(const struct field_parser *parser, struct text item)
{
    int32_t week = CALENDAR_LAST_WEEK;
    if (text_has_byte(item, '#')) {
        struct text rest = item;
        item = read_part(&rest, '#');
        if (!read_number(&rest, 1, 1, &week) || week < 1 || week > 5 || rest.length > 0)
            return REFUSE_FIELD(parser, "needs a week of 1-5 after its \"#\", as in \"Mon#2\"");
        week--;
    } else if (ends_with_letter(item, "L")) {
        item.length--;
    } else {
        return parse_range(parser, item);
    }

    static const char needs_one_day[] =
        "needs one day before \"L\" or \"#\", as in \"FriL\" or \"Mon#2\"";
    int32_t weekday;
    if (item.length == 0)
        return REFUSE_FIELD(parser, needs_one_day);
    if (!field_read_value(parser, &item, &weekday))
        return false;
    if (item.length > 0)
        return REFUSE_FIELD(parser, needs_one_day);
    parser->calendar->weekdays |= UINT64_C(1) << (7 * week + weekday % 7);
    return true;
}

/* Jenkins writes "H" or "H(0-29)" for a value chosen at random, and OpenBSD "6~15". */
static bool is_random(struct text item)
{
    return text_has_byte(item, '~') || text_is_word(read_letters(&item), "H");
}

static bool parse_field(const struct field_parser *parser)
{
    const bool is_day = parser->field == FIELD_DAY;
    const bool is_weekday = parser->field == FIELD_WEEKDAY;
    if (text_equal(parser->text, TEXT("?"))) {
        if (!is_day && !is_weekday)
            return REFUSE_FIELD(parser, "is for the two day fields only; write \"*\", or, if the "
                                        "expression ends with a year field, remove that");
        return field_add(parser, field_whole_range(parser->field));
    }
    for (struct text rest = parser->text; rest.bytes;) {
        const struct text item = read_part(&rest, ',');
        if (is_random(item))
            return REFUSE_FIELD(parser, "asks for a random value; give the earliest one, and the "
                                        "longest delay in jitter");
        if (!(is_day       ? parse_day(parser, item)
              : is_weekday ? parse_weekday(parser, item)
                           : parse_range(parser, item)))
            return false;
    }
    return true;
}

static bool starts_with_star(struct text field)
{
    return read_peek(field) == '*' || read_peek(field) == '?';
}

static bool numbers_a_weekday(struct text field)
{
    while (field.bytes)
        if (ascii_is_digit(read_peek(read_part(&field, ','))))
            return true;
    return false;
}

/* `words` are all six fields, in `field_order`. */
static bool parse_fields(const struct text words[MOST_FIELDS], struct calendar *calendar,
                         struct fault *fault)
{
    *calendar = (struct calendar){
        .follows_wall = starts_with_star(words[1]) || starts_with_star(words[2]),
        .either_day = !starts_with_star(words[3]) && !starts_with_star(words[5]),
    };
    struct field_parser parser = {FIELD_YEAR, TEXT("*"), calendar, fault};
    field_add(&parser, field_whole_range(FIELD_YEAR));
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        parser.field = field_order[i];
        parser.text = words[i];
        if (!parse_field(&parser))
            return false;
    }
    return field_finish_expression(calendar, fault);
}

/* Tells a sixth field, even a mistaken one, from the first word of a crontab line's command. */
static bool may_be_weekday_field(struct text word)
{
    if (ascii_is_digit(read_peek(word)) || starts_with_star(word))
        return true;
    struct text name = read_letters(&word);
    if (ends_with_letter(name, "L") && --name.length == 0)
        return true;
    return field_value_of_name(FIELD_WEEKDAY, name) >= 0;
}

static bool refuse_extra(struct text schedule, struct text extra, struct fault *fault)
{
    schedule.length -= extra.length;
    schedule = text_excerpt(text_trimmed(schedule));
    struct text year = extra;
    struct text word = extra;
    if (text_is_word(extra, "UTC") ||
        (read_letters(&word).length > 0 && read_peek(extra) <= 'Z' && read_byte(&word, '/')))
        return REFUSE_VALUE(fault,
                            "the cron expression ends with a zone; remove that, and give \"%.*s\" "
                            "in tz (timerctl takes it as --tz)",
                            TEXT_ARGS(text_excerpt(extra)));
    if (read_byte(&year, '*') || read_digits(&year).length > 0)
        return REFUSE_VALUE(fault,
                            "the cron expression has too many fields: it takes " FIELDS
                            "; remove \"%.*s\", or use calendar to name a year",
                            TEXT_ARGS(text_excerpt(extra)));
    return REFUSE_VALUE(fault,
                        "the cron expression goes on with \"%.*s\", which is no day of week "
                        "(Mon-Sun, or 0-7) and looks like a command; give only the schedule, "
                        "\"%.*s\", and the command apart from it (timerctl takes it after \"--\")",
                        TEXT_ARGS(text_excerpt(extra)), TEXT_ARGS(schedule));
}

static bool parse_words(struct text expression, struct calendar *calendar, struct fault *fault)
{
    /* One place is kept free in front, for the seconds. */
    struct text words[1 + MOST_FIELDS] = {TEXT("0")};
    struct text rest = expression;
    int count = 0;
    while (rest.length > 0 && count < MOST_FIELDS &&
           (count < PLAIN_FIELDS || may_be_weekday_field(rest)))
        words[++count] = read_word(&rest);

    if (count < PLAIN_FIELDS)
        return REFUSE_VALUE(fault,
                            "the cron expression \"%.*s\" has %d of its 5 fields: " FIELDS "%s",
                            TEXT_ARGS(text_excerpt(expression)), count,
                            text_has_byte(expression, ':') || ascii_is_letter(read_peek(expression))
                                ? "; systemd's syntax goes in calendar"
                                : "");
    if (rest.length > 0)
        return refuse_extra(expression, rest, fault);
    if (count == PLAIN_FIELDS)
        return parse_fields(words, calendar, fault);

    /* Six fields with a "?" are from Quartz, where Sunday is 1, or from Spring, where Monday is. */
    const struct field_parser weekday = {FIELD_WEEKDAY, words[6], calendar, fault};
    if (text_equal(words[4], TEXT("?")) && numbers_a_weekday(weekday.text))
        return REFUSE_FIELD(&weekday, "is ambiguous beside \"?\", as 1 is Sunday in Quartz and "
                                      "Monday in cron; write names, as in \"Mon-Fri\"");
    return parse_fields(words + 1, calendar, fault);
}

static bool parse_shorthand(struct text expression, struct calendar *calendar, struct fault *fault)
{
    struct text rest = expression;
    const struct text name = read_word(&rest);
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (text_is_word(name, shorthands[i].name))
            return rest.length > 0 ? refuse_extra(expression, rest, fault)
                                   : parse_words(text_of(shorthands[i].fields), calendar, fault);

    if (text_is_word(name, "@reboot"))
        return REFUSE_VALUE(fault,
                            "@reboot names no time of day; give boot instead, as 0 or a delay");
    if (text_is_word(name, "@every"))
        return REFUSE_VALUE(fault, "@every is a period, not a date; give the duration in every");
    return REFUSE_VALUE(fault,
                        "unknown cron shorthand \"%.*s\"; there are @hourly, @daily, @midnight, "
                        "@weekly, @monthly, @yearly and @annually",
                        TEXT_ARGS(text_excerpt(name)));
}

bool calendar_parse_cron(struct text expression, struct calendar *calendar, struct fault *fault)
{
    if (!field_trim_expression(&expression, TEXT("#"), fault))
        return false;
    struct text rest = expression;
    if (read_literal(&rest, "CRON_TZ=") || read_literal(&rest, "TZ=")) {
        const struct text zone = text_excerpt(read_word(&rest));
        return REFUSE_VALUE(fault,
                            "the cron expression starts by setting a zone; remove that, and give "
                            "\"%.*s\" in tz",
                            TEXT_ARGS(zone));
    }
    return read_peek(expression) == '@' ? parse_shorthand(expression, calendar, fault)
                                        : parse_words(expression, calendar, fault);
}
