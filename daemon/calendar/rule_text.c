#include "daemon/calendar/rule_text.h"

#include "daemon/calendar/walk.h"
#include "proto/civil.h"
#include "proto/reader.h"

/* COUNT is turned into a last date by counting from DTSTART, which must be near enough for that. */
#define EARLIEST_COUNTED_YEAR 1900

enum part {
    FREQ,
    INTERVAL,
    COUNT,
    UNTIL,
    WKST,
    BYSECOND,
    BYMINUTE,
    BYHOUR,
    BYDAY,
    BYMONTHDAY,
    BYYEARDAY,
    BYWEEKNO,
    BYMONTH,
    BYSETPOS,
    PART_COUNT,
};

/* A negative `least` makes the values ordinals, which also count from the end and are never 0. */
static const struct {
    const char *name;
    int32_t least;
    int32_t most;
    uint16_t flag;
} parts[PART_COUNT] = {
    [FREQ] = {.name = "FREQ"},
    [INTERVAL] = {"INTERVAL", 1, 999999999, 0},
    [COUNT] = {"COUNT", 1, 999999999, 0},
    [UNTIL] = {.name = "UNTIL"},
    [WKST] = {.name = "WKST"},
    [BYSECOND] = {"BYSECOND", 0, 59, 0},
    [BYMINUTE] = {"BYMINUTE", 0, 59, 0},
    [BYHOUR] = {"BYHOUR", 0, 23, 0},
    [BYDAY] = {"BYDAY", -53, 53, BY_WEEKDAY},
    [BYMONTHDAY] = {"BYMONTHDAY", -31, 31, BY_MONTH_DAY},
    [BYYEARDAY] = {"BYYEARDAY", -366, 366, BY_YEAR_DAY},
    [BYWEEKNO] = {"BYWEEKNO", -53, 53, BY_WEEK_NUMBER},
    [BYMONTH] = {"BYMONTH", 1, 12, BY_MONTH},
    [BYSETPOS] = {"BYSETPOS", -RULE_MOST_POSITION, RULE_MOST_POSITION, BY_POSITION},
};

static const char *const frequencies[] = {"DAILY", "WEEKLY", "MONTHLY", "YEARLY", NULL};
static const char *const short_frequencies[] = {"HOURLY", "MINUTELY", "SECONDLY", NULL};
static const char *const weekdays[] = {"SU", "MO", "TU", "WE", "TH", "FR", "SA", NULL};

/* -1 if it is none of them. */
static int32_t index_of(const char *const *words, struct text word)
{
    for (int32_t i = 0; words[i]; i++)
        if (text_is_word(word, words[i]))
            return i;
    return -1;
}

/* Consumes exactly so many digits, from a longer run, and then `separator` if that is next. */
static bool read_fixed(struct text *rest, size_t digits, char separator, int32_t *number)
{
    if (rest->length < digits)
        return false;
    struct text taken = read_bytes(rest, digits);
    if (separator)
        read_byte(rest, separator);
    return read_number(&taken, digits, digits, number);
}

static bool read_stamp(struct text rest, struct stamp *stamp)
{
    struct civil_date date;
    if (!read_fixed(&rest, 4, '-', &date.year) || !read_fixed(&rest, 2, '-', &date.month) ||
        !read_fixed(&rest, 2, 0, &date.day) || date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > civil_month_length(date.year, date.month))
        return false;
    *stamp = (struct stamp){civil_day_number(date) * SECONDS_PER_DAY, true, false};
    if (rest.length == 0)
        return true;
    int32_t hour;
    int32_t minute;
    int32_t second;
    if (!read_literal(&rest, "T") || !read_fixed(&rest, 2, ':', &hour) ||
        !read_fixed(&rest, 2, ':', &minute) || !read_fixed(&rest, 2, 0, &second) || hour > 23 ||
        minute > 59 || second > 59)
        return false;
    stamp->seconds += hour * 3600 + minute * 60 + second;
    stamp->is_date = false;
    stamp->is_utc = read_literal(&rest, "Z");
    return rest.length == 0;
}

bool rule_text_read_stamp(struct text text, const char *owner, struct stamp *stamp,
                          struct fault *fault)
{
    return read_stamp(text_trimmed(text), stamp) ||
           REFUSE_VALUE(fault,
                        "%s has \"%.*s\", which is no date; write 20270301, 20270301T090000 or, "
                        "in UTC, 20270301T090000Z",
                        owner, TEXT_ARGS(text_excerpt(text)));
}

/* Sets the value of each part that the rule has. */
static bool split(struct text rest, struct text values[PART_COUNT], struct fault *fault)
{
    while (rest.bytes) {
        struct text value = text_trimmed(read_part(&rest, ';'));
        if (value.length == 0)
            continue;
        const struct text name = text_trimmed(read_part(&value, '='));
        enum part part = 0;
        while (part < PART_COUNT && !text_is_word(name, parts[part].name))
            part++;
        if (part == PART_COUNT)
            return REFUSE_VALUE(fault,
                                "a rule has no part \"%.*s\"; there are FREQ, INTERVAL, COUNT, "
                                "UNTIL, WKST, BYMONTH, BYWEEKNO, BYYEARDAY, BYMONTHDAY, BYDAY, "
                                "BYHOUR, BYMINUTE, BYSECOND and BYSETPOS",
                                TEXT_ARGS(text_excerpt(name)));
        if (values[part].bytes)
            return REFUSE_VALUE(fault, "the rule has %s twice", parts[part].name);
        values[part] = text_trimmed(value);
        if (values[part].length == 0)
            return REFUSE_VALUE(fault, "%s needs \"=\" and a value", parts[part].name);
    }
    return true;
}

static bool read_value(enum part part, struct text text, int32_t *value, struct fault *fault)
{
    struct text rest = text;
    const bool is_negative = read_byte(&rest, '-');
    if (!is_negative)
        read_byte(&rest, '+');
    const bool is_ordinal = parts[part].least < 0;
    if (read_number(&rest, 1, 9, value) && rest.length == 0) {
        *value = is_negative ? -*value : *value;
        if (*value >= parts[part].least && *value <= parts[part].most && (*value || !is_ordinal))
            return true;
    }
    return REFUSE_VALUE(fault, "%s has \"%.*s\", but takes numbers from %d to %d%s",
                        parts[part].name, TEXT_ARGS(text_excerpt(text)), parts[part].least,
                        parts[part].most, is_ordinal ? ", other than 0" : "");
}

/* "MO", or "-1FR". */
static bool add_weekday(struct text item, struct rule *rule, struct fault *fault)
{
    struct text name = item;
    const struct text number = read_bytes(&name, item.length > 2 ? item.length - 2 : 0);
    const int32_t weekday = index_of(weekdays, name);
    if (weekday < 0 || ascii_is_letter(read_peek(number)))
        return REFUSE_VALUE(fault,
                            "BYDAY has \"%.*s\", but takes MO, TU, WE, TH, FR, SA and SU, each "
                            "perhaps with a number in front, as in 2TU or -1FR",
                            TEXT_ARGS(text_excerpt(item)));
    int32_t ordinal = 0;
    if (number.length > 0 && !read_value(BYDAY, number, &ordinal, fault))
        return false;
    ordinals_add(rule->weekdays[weekday], ordinal);
    rule->parts |= ordinal ? BY_NUMBERED_WEEKDAY : 0;
    return true;
}

static bool read_list(enum part part, struct text rest, struct rule *rule, struct fault *fault)
{
    uint64_t *const sets[PART_COUNT] = {
        [BYSECOND] = &rule->times.seconds, [BYMINUTE] = &rule->times.minutes,
        [BYHOUR] = &rule->times.hours,     [BYMONTHDAY] = rule->month_days,
        [BYYEARDAY] = rule->year_days,     [BYWEEKNO] = rule->week_numbers,
        [BYMONTH] = &rule->months,
    };
    while (rest.bytes) {
        const struct text item = text_trimmed(read_part(&rest, ','));
        int32_t value;
        rule->parts |= parts[part].flag;
        if (part == BYDAY) {
            if (!add_weekday(item, rule, fault))
                return false;
        } else if (!read_value(part, item, &value, fault)) {
            return false;
        } else if (part == BYSETPOS) {
            const int32_t bit = value > 0 ? value - 1 : RULE_MOST_POSITION + value;
            uint64_t *set = value > 0 ? rule->first_positions : rule->last_positions;
            set[bit / 64] |= UINT64_C(1) << bit % 64;
        } else if (parts[part].least < 0) {
            ordinals_add(sets[part], value);
        } else {
            *sets[part] |= UINT64_C(1) << value;
        }
    }
    return true;
}

static bool read_period(const struct text values[PART_COUNT], struct rule *rule,
                        struct fault *fault)
{
    const int32_t frequency = index_of(frequencies, values[FREQ]);
    const int32_t week_start = values[WKST].bytes ? index_of(weekdays, values[WKST]) : 1;
    if (!values[FREQ].bytes)
        return REFUSE_VALUE(fault, "the rule needs FREQ, as in \"FREQ=WEEKLY;BYDAY=TU\"");
    if (index_of(short_frequencies, values[FREQ]) >= 0)
        return REFUSE_VALUE(fault,
                            "FREQ=%.*s is shorter than a day; for such a period use every, or for "
                            "times of day, FREQ=DAILY with BYHOUR and BYMINUTE",
                            TEXT_ARGS(values[FREQ]));
    if (frequency < 0)
        return REFUSE_VALUE(fault, "FREQ has \"%.*s\", but takes DAILY, WEEKLY, MONTHLY or YEARLY",
                            TEXT_ARGS(text_excerpt(values[FREQ])));
    if (week_start < 0)
        return REFUSE_VALUE(fault, "WKST has \"%.*s\", but takes MO, TU, WE, TH, FR, SA or SU",
                            TEXT_ARGS(text_excerpt(values[WKST])));
    rule->frequency = (uint8_t)frequency;
    rule->week_start = (uint8_t)week_start;
    rule->interval = 1;
    return !values[INTERVAL].bytes ||
           read_value(INTERVAL, values[INTERVAL], &rule->interval, fault);
}

/* What the RFC forbids. Programs disagree on what it would mean. */
static bool check_together(const struct text values[PART_COUNT], const struct rule *rule,
                           struct fault *fault)
{
    const bool is_yearly = rule->frequency == FREQUENCY_YEARLY;
    if (values[COUNT].bytes && values[UNTIL].bytes)
        return REFUSE_VALUE(fault, "a rule cannot have both COUNT and UNTIL");
    if (!is_yearly && (values[BYWEEKNO].bytes || values[BYYEARDAY].bytes))
        return REFUSE_VALUE(fault, "%s needs FREQ=YEARLY",
                            parts[values[BYWEEKNO].bytes ? BYWEEKNO : BYYEARDAY].name);
    if (rule->frequency == FREQUENCY_WEEKLY && values[BYMONTHDAY].bytes)
        return REFUSE_VALUE(fault, "BYMONTHDAY cannot go with FREQ=WEEKLY");
    if ((rule->parts & BY_NUMBERED_WEEKDAY) &&
        (rule->frequency < FREQUENCY_MONTHLY || values[BYWEEKNO].bytes))
        return REFUSE_VALUE(fault, "a number in BYDAY needs FREQ=MONTHLY or FREQ=YEARLY, and "
                                   "cannot go with BYWEEKNO");
    return true;
}

/* Whatever the rule does not say is as in DTSTART. */
static void fill_in(struct rule *rule)
{
    const int64_t day = floor_divide(rule->first, SECONDS_PER_DAY);
    const int64_t second = rule->first - day * SECONDS_PER_DAY;
    const struct civil_date date = civil_date_of(day);
    if (!rule->times.hours)
        rule->times.hours = UINT64_C(1) << second / 3600;
    if (!rule->times.minutes)
        rule->times.minutes = UINT64_C(1) << second / 60 % 60;
    if (!rule->times.seconds)
        rule->times.seconds = UINT64_C(1) << second % 60;

    const bool names_days = rule->parts & (BY_MONTH_DAY | BY_YEAR_DAY | BY_WEEKDAY);
    if (!names_days && (rule->frequency == FREQUENCY_WEEKLY || (rule->parts & BY_WEEK_NUMBER))) {
        rule->parts |= BY_WEEKDAY;
        ordinals_add(rule->weekdays[civil_weekday(day)], 0);
    } else if (!names_days && rule->frequency != FREQUENCY_DAILY) {
        rule->parts |= BY_MONTH_DAY;
        ordinals_add(rule->month_days, date.day);
        if (rule->frequency == FREQUENCY_YEARLY && !rule->months) {
            rule->parts |= BY_MONTH;
            rule->months = UINT64_C(1) << date.month;
        }
    }
    if (!rule->months)
        rule->months = bits_below(13) - 1;
}

static bool end_by_count(struct text text, struct rule *rule, struct fault *fault)
{
    int32_t count;
    if (!read_value(COUNT, text, &count, fault))
        return false;
    if (civil_date_of(floor_divide(rule->first, SECONDS_PER_DAY)).year < EARLIEST_COUNTED_YEAR)
        return REFUSE_VALUE(fault, "with COUNT, DTSTART cannot be before the year %d",
                            EARLIEST_COUNTED_YEAR);
    struct walk walk;
    walk_begin(&walk, NULL, rule, NULL);
    int64_t last = rule->first - 1;
    walk.set.count(&walk.set, STRETCH_ORDINARY, rule->first, rule->last, (uint64_t)count, &last);
    rule->last = last;
    return true;
}

static bool end_by_date(struct text text, struct rule *rule, int64_t *until, struct fault *fault)
{
    struct stamp stamp;
    if (!rule_text_read_stamp(text, "UNTIL", &stamp, fault))
        return false;
    if (stamp.is_utc)
        *until = stamp.seconds;
    else
        rule->last =
            nanos_min(rule->last, stamp.seconds + (stamp.is_date ? SECONDS_PER_DAY - 1 : 0));
    return true;
}

bool rule_text_read(struct text text, int64_t first, struct rule *rule, int64_t *until,
                    struct fault *fault)
{
    struct text values[PART_COUNT] = {{0}};
    *rule = (struct rule){.first = first, .last = INSTANT_MAX / SECOND + ZONE_OFFSET_MAX};
    if (!split(text, values, fault) || !read_period(values, rule, fault))
        return false;
    for (enum part part = BYSECOND; part < PART_COUNT; part++)
        if (!read_list(part, values[part], rule, fault))
            return false;
    if (!check_together(values, rule, fault))
        return false;
    fill_in(rule);
    if (values[COUNT].bytes)
        return end_by_count(values[COUNT], rule, fault);
    return !values[UNTIL].bytes || end_by_date(values[UNTIL], rule, until, fault);
}
