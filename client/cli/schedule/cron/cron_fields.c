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

const char *const cron_dialect_words[] = {"debian", "cronie", "busybox", NULL};

struct reading {
    enum field field;
    enum cron_dialect dialect;
    uint32_t seed;
    uint64_t values; /* a bit for each */
    bool is_starred; /* which decides how the two day fields combine, and daylight saving */
    int32_t spread;  /* the width of a random range that is the whole field of minutes */
    struct buffer text;
};

/* One part of a list. */
struct item {
    int32_t first;
    int32_t last;
    int32_t step;
    bool is_star;
    bool is_range;
    bool is_random;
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

static bool parse_item(enum field field, struct text rest, struct item *item)
{
    *item = (struct item){ranges[field].low, ranges[field].high, .step = 1};
    item->is_star = read_byte(&rest, '*');
    if (!item->is_star && read_peek(rest) != '~' && !read_value(field, &rest, &item->first))
        return false;
    item->is_random = !item->is_star && read_byte(&rest, '~');
    if (item->is_random)
        return (rest.length == 0 || read_value(field, &rest, &item->last)) && rest.length == 0 &&
               item->first <= item->last;
    item->is_range = !item->is_star && read_byte(&rest, '-');
    if (item->is_range && !read_value(field, &rest, &item->last))
        return false;
    if (!item->is_star && !item->is_range && read_peek(rest) != '/')
        item->last = item->first;
    if (read_byte(&rest, '/') && (!read_number(&rest, 1, 9, &item->step) || item->step == 0))
        return false;
    return rest.length == 0;
}

/* `text` is absent if the item no longer is what the crontab wrote. */
static void take_item(struct reading *reading, struct item item, struct text text)
{
    const int32_t size = ranges[reading->field].high - ranges[reading->field].low + 1;
    if (item.first > item.last)
        return;
    for (int32_t value = item.first; value <= item.last; value += item.step)
        reading->values |= UINT64_C(1) << value;
    /* A field that follows a dropped range must not come to start with a star. */
    const bool gains_star = item.is_star && !reading->is_starred && reading->text.length == 0;
    if (reading->text.length > 0)
        buffer_add_byte(&reading->text, ',');
    if (item.is_star && !gains_star && item.step > size)
        buffer_printf(&reading->text, "*/%d", size);
    else if (item.step > size || (!text.bytes && item.first == item.last))
        buffer_printf(&reading->text, "%d", item.first);
    else if (text.bytes && !gains_star)
        buffer_add(&reading->text, text);
    else
        buffer_printf(&reading->text, item.step > 1 ? "%d-%d/%d" : "%d-%d", item.first, item.last,
                      item.step);
}

/* BusyBox counts round a ring, so a range may pass the field's end. The ring of days has a day 0,
 * from which a star counts. A step after a single value changes nothing. */
static void take_busybox_item(struct reading *reading, struct item item)
{
    const int32_t low = reading->field == MONTHS;
    const int32_t size = reading->field == WEEKDAYS ? 7 : ranges[reading->field].high + 1 - low;
    const int32_t first = item.is_star ? 0 : item.first - low;
    const int32_t length = item.is_star    ? size - 1
                           : item.is_range ? (item.last - item.first + size) % size
                                           : 0;
    for (int32_t offset = 0; offset <= length; offset += item.step)
        reading->values |= UINT64_C(1) << ((first + offset) % size + low);
}

/* To BusyBox, a field is starred if it has every value, however that is written. */
static void spell_busybox_field(struct reading *reading)
{
    const int32_t high = reading->field == WEEKDAYS ? 6 : ranges[reading->field].high;
    reading->is_starred = reading->values == (UINT64_C(2) << high) - 1 - (reading->field == MONTHS);
    if (reading->field == DAYS)
        reading->values &= ~UINT64_C(1);
    if (reading->is_starred)
        buffer_add_byte(&reading->text, '*');
    for (int32_t value = 0; !reading->is_starred && value <= high; value++)
        if (reading->values >> value & 1)
            buffer_printf(&reading->text, "%s%d", reading->text.length ? "," : "", value);
}

static bool read_item(struct reading *reading, struct text text, bool is_alone, struct fault *fault)
{
    const enum field field = reading->field;
    const struct text shown = text_excerpt(text);
    struct item item;
    if (!parse_item(field, text, &item))
        return REFUSE_VALUE(
            fault, "'%.*s' is no %s: write *, or values from %d to %d in lists, ranges and steps%s",
            TEXT_ARGS(shown), ranges[field].label, ranges[field].low, ranges[field].high,
            text_has_byte(text, '~') || text_equal(text, TEXT("H"))
                ? "; for a random time, add jitter to the converted timer"
                : "");
    if (item.is_random && !cron_takes_cronies(reading->dialect))
        return REFUSE_VALUE(fault, "only cronie has random ranges, such as '%.*s'",
                            TEXT_ARGS(shown));
    if (reading->dialect == CRON_BUSYBOX) {
        take_busybox_item(reading, item);
        return field != WEEKDAYS || (item.is_range ? item.last : item.first) < 7 ||
               REFUSE_VALUE(fault, "BusyBox has no day of week 7; for Sunday, write 0");
    }
    if (item.is_random) {
        const int32_t width = item.last - item.first;
        reading->spread = field == MINUTES && is_alone ? width : 0;
        item.first += reading->spread ? 0 : (int32_t)(reading->seed % (uint32_t)(width + 1));
        item.last = item.first;
        text = (struct text){0};
    } else if (field == WEEKDAYS && item.first > 0 && item.last == 0 &&
               cron_takes_cronies(reading->dialect)) {
        item.last = 7;
        text = (struct text){0};
    }
    take_item(reading, item, text);
    return item.first <= item.last || reading->dialect != CRON_UNSAID ||
           REFUSE_VALUE(fault,
                        "'%.*s' runs backwards, which BusyBox reads round the field's end, and "
                        "Debian's cron as nothing: give --dialect debian, cronie or busybox",
                        TEXT_ARGS(shown));
}

static bool read_field(struct reading *reading, struct text text, struct fault *fault)
{
    if (text.length == 0)
        return REFUSE_VALUE(fault, "a job needs a minute, an hour, a day of month, a month and a "
                                   "day of week before its command");
    reading->is_starred = read_peek(text) == '*';
    const bool is_alone = !text_has_byte(text, ',');
    for (struct text rest = text; rest.bytes;)
        if (!read_item(reading, read_part(&rest, ','), is_alone, fault))
            return false;
    if (reading->dialect == CRON_BUSYBOX)
        spell_busybox_field(reading);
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

bool cron_fields_translate(const struct text fields[CRON_FIELD_COUNT], enum cron_dialect dialect,
                           uint32_t seed, struct cron_schedule *schedule, struct fault *fault)
{
    struct reading readings[CRON_FIELD_COUNT] = {0};
    struct buffer *expression = &schedule->expression;
    bool is_read = true;
    for (enum field field = MINUTES; field <= WEEKDAYS && is_read; field++) {
        readings[field] = (struct reading){field, dialect, .seed = seed >> 4 * field};
        is_read = read_field(&readings[field], fields[field], fault);
    }
    const bool comes =
        is_read && (ever_comes(readings) ||
                    REFUSE_VALUE(fault, "cron would never run this job; mend its schedule, or "
                                        "comment the line out"));
    schedule->random_minutes = readings[MINUTES].spread;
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
    return comes;
}
