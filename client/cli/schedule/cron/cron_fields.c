#include "client/cli/schedule/cron/cron_fields.h"

#include <strings.h>

#include "proto/reader.h"

enum field {
    MINUTES,
    HOURS,
    DAYS,
    MONTHS,
    WEEKDAYS,
};

static const struct {
    const char *label;
    int32_t low;
    int32_t high;
    const char *names; /* of the values from `low` */
} ranges[CRON_FIELD_COUNT] = {
    [MINUTES] = {"minute", 0, 59, NULL},
    [HOURS] = {"hour", 0, 23, NULL},
    [DAYS] = {"day of month", 1, 31, NULL},
    [MONTHS] = {"month", 1, 12,
                "january february march april may june july august september october november "
                "december"},
    [WEEKDAYS] = {"day of week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday"},
};

struct reading {
    uint64_t values; /* a bit for each */
    bool is_starred; /* which decides how the two day fields combine, and daylight saving */
    struct buffer text;
};

static bool read_value(enum field field, struct text *rest, int32_t *value)
{
    const struct text word = read_letters(rest);
    if (word.length == 0)
        return read_number(rest, 1, 9, value) && *value >= ranges[field].low &&
               *value <= ranges[field].high;
    *value = ranges[field].low;
    for (struct text names = text_of(ranges[field].names); names.length > 0; ++*value) {
        const struct text name = read_word(&names);
        if (word.length >= 3 && word.length <= name.length &&
            strncasecmp(word.bytes, name.bytes, word.length) == 0)
            return true;
    }
    return false;
}

static bool read_item(enum field field, struct text item, struct reading *reading)
{
    struct text rest = item;
    int32_t first = ranges[field].low;
    int32_t last = ranges[field].high;
    int32_t step = 1;
    const int32_t size = last - first + 1;
    const bool is_star = read_byte(&rest, '*');
    if (!is_star && !read_value(field, &rest, &first))
        return false;
    if (!is_star && read_peek(rest) != '/')
        last = first;
    if (!is_star && read_byte(&rest, '-') && !read_value(field, &rest, &last))
        return false;
    if (read_byte(&rest, '/') && (!read_number(&rest, 1, 9, &step) || step == 0))
        return false;

    for (int32_t value = first; value <= last; value += step)
        reading->values |= UINT64_C(1) << value;
    if (first <= last && reading->text.length > 0)
        buffer_add_byte(&reading->text, ',');
    /* A field that follows a dropped range must not come to start with a star. */
    const bool gains_star = is_star && !reading->is_starred && reading->text.length == 0;
    if (gains_star)
        buffer_printf(&reading->text, "%d-%d/%d", first, last, step < size ? step : size);
    else if (is_star && step > size)
        buffer_printf(&reading->text, "*/%d", size);
    else if (first <= last && step > size)
        buffer_printf(&reading->text, "%d", first);
    else if (first <= last)
        buffer_add(&reading->text, item);
    return rest.length == 0;
}

static bool read_field(enum field field, struct text text, struct reading *reading,
                       struct fault *fault)
{
    if (text.length == 0)
        return REFUSE_VALUE(fault, "a job needs a minute, an hour, a day of month, a month and a "
                                   "day of week before its command");
    reading->is_starred = read_peek(text) == '*';
    for (struct text rest = text; rest.bytes;)
        if (!read_item(field, read_part(&rest, ','), reading))
            return REFUSE_VALUE(fault,
                                "'%.*s' is no %s: write *, or values from %d to %d in lists, "
                                "ranges and steps%s",
                                TEXT_ARGS(text_excerpt(text)), ranges[field].label,
                                ranges[field].low, ranges[field].high,
                                text_has_byte(text, '~') || text_equal(text, TEXT("H"))
                                    ? "; for a random time, add jitter to the converted timer"
                                    : "");
    return true;
}

static bool has_date(const struct reading *readings)
{
    static const int lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    for (int month = 1; month <= 12; month++)
        if (readings[MONTHS].values >> month & 1 &&
            readings[DAYS].values & ((UINT64_C(2) << lengths[month - 1]) - 1))
            return true;
    return false;
}

static bool ever_comes(const struct reading *readings)
{
    const bool has_weekday = readings[WEEKDAYS].values != 0;
    const bool needs_both = readings[DAYS].is_starred || readings[WEEKDAYS].is_starred;
    return readings[MINUTES].values && readings[HOURS].values && readings[MONTHS].values &&
           (needs_both ? has_date(readings) && has_weekday : has_date(readings) || has_weekday);
}

bool cron_fields_translate(const struct text fields[CRON_FIELD_COUNT], struct buffer *expression,
                           struct fault *fault)
{
    struct reading readings[CRON_FIELD_COUNT] = {0};
    bool is_read = true;
    for (enum field field = MINUTES; field <= WEEKDAYS && is_read; field++)
        is_read = read_field(field, fields[field], &readings[field], fault);
    const bool comes = is_read && ever_comes(readings);
    for (enum field field = MINUTES; field <= WEEKDAYS; field++) {
        /* Beside a day field that matches nothing, the other decides alone, as beside a star. */
        const struct text text =
            readings[field].values ? buffer_text(&readings[field].text) : TEXT("*");
        if (comes && field == MINUTES && readings[HOURS].is_starred && readings[field].values == 1)
            buffer_add_byte(expression, '0');
        else if (comes)
            buffer_printf(expression, "%s%.*s", field == MINUTES ? "" : " ", TEXT_ARGS(text));
        buffer_free(&readings[field].text);
    }
    return is_read;
}
