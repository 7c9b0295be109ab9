/* After the header comes a calendar, a blend, a recurrence or nothing. Then comes the exclusion, if
 * there is one, and last the text of the expression and of `exclude`. */
#include "daemon/calendar/dates.h"

#include <stdlib.h>

#include "daemon/calendar/field.h"
#include "daemon/calendar/ical.h"
#include "daemon/calendar/period.h"
#include "daemon/calendar/recurrence.h"
#include "daemon/calendar/walk.h"
#include "proto/protocol.h"
#include "proto/reader.h"

struct dates {
    uint16_t expression_length;
    uint16_t exclude_length;
    uint16_t body_length;
    uint16_t exclusion_length : 14;
    uint16_t syntax : 2;
    uint64_t body[];
};

_Static_assert(sizeof(struct dates) == 8 && LIMIT_EXPRESSION_BYTES <= UINT16_MAX &&
                   LIMIT_EXCLUDE_BYTES <= UINT16_MAX &&
                   sizeof(struct exclusion) + sizeof(struct exclusion_draft) < 1 << 14,
               "the lengths fit in a header of eight bytes");

static const char *dates_param(enum dates_syntax syntax)
{
    return syntax == DATES_CRON ? "cron" : syntax == DATES_CALENDAR ? "calendar" : "rrule";
}

static struct text body_of(const struct dates *dates)
{
    return (struct text){(const char *)dates->body, dates->body_length};
}

static struct text following(struct text part, size_t length)
{
    return (struct text){part.bytes + part.length, length};
}

static struct text exclusion_of(const struct dates *dates)
{
    return following(body_of(dates), dates->exclusion_length);
}

struct text dates_expression(const struct dates *dates)
{
    return following(exclusion_of(dates), dates->expression_length);
}

struct text dates_exclude(const struct dates *dates)
{
    return dates->exclude_length ? following(dates_expression(dates), dates->exclude_length)
                                 : (struct text){0};
}

bool dates_next_line(struct text *rest, struct text *line)
{
    return field_next_line(rest, line);
}

size_t dates_size(const struct dates *dates)
{
    return sizeof *dates + dates->body_length + dates->exclusion_length + dates->expression_length +
           dates->exclude_length;
}

/* A blend or a recurrence is always longer. */
bool dates_are_plain(const struct dates *dates)
{
    return dates->body_length == sizeof(struct calendar);
}

/* The calendars of a plain value or a blend. */
static struct text calendars_of(const struct dates *dates)
{
    const struct blend *blend = (const void *)dates->body;
    if (dates_are_plain(dates) || dates->syntax >= DATES_RRULE)
        return body_of(dates);
    return (struct text){(const char *)blend->calendars, blend->count * sizeof(struct calendar)};
}

bool dates_equal_but_for_exclusion(const struct dates *a, const struct dates *b)
{
    return a->syntax == b->syntax && text_equal(calendars_of(a), calendars_of(b));
}

bool dates_exclude_same_days(const struct dates *a, const struct dates *b)
{
    return text_equal(exclusion_of(a), exclusion_of(b));
}

/* The expressions of a list, and the zone that they name. */
struct list_reader {
    struct calendar calendars[LIMIT_EXPRESSIONS];
    size_t count;
    struct text zone;
    bool lacks_zone; /* in some expression */
};

static bool add_expression(struct list_reader *list, enum dates_syntax syntax, struct text line,
                           struct fault *fault)
{
    struct text zone = {0};
    struct calendar *calendar = &list->calendars[list->count++];
    if (!(syntax == DATES_CRON ? calendar_parse_cron(line, calendar, fault)
                               : calendar_parse_systemd(line, calendar, &zone, fault)))
        return false;
    if (zone.bytes && list->zone.bytes && !text_equal(zone, list->zone))
        return REFUSE_VALUE(fault, "a timer has one zone, and an earlier expression names "
                                   "another; set a timer for each zone");
    list->zone = zone.bytes ? zone : list->zone;
    list->lacks_zone |= !zone.bytes;
    return true;
}

static bool read_list(struct dates_source *source, struct list_reader *list, struct fault *fault)
{
    struct text rest = source->expression;
    struct text line;
    while (field_next_line(&rest, &line)) {
        if (list->count == LIMIT_EXPRESSIONS)
            return REFUSE_VALUE(fault, "the list has more than %d expressions", LIMIT_EXPRESSIONS);
        if (!add_expression(list, source->syntax, line, fault))
            return (list->count > 1 || field_next_line(&rest, &(struct text){0})) &&
                   field_blame_line(line, fault);
    }
    if (list->count == 0)
        return field_refuse_empty(fault);
    if (!list->zone.bytes || source->is_stored)
        return true;
    const struct zone *zone = zones_get(source->zones, list->zone, fault);
    if (zone && list->lacks_zone && zone != source->zone)
        return REFUSE_VALUE(fault,
                            "a timer has one zone, but only some expressions name \"%s\"; give "
                            "that in tz, or set a timer for each zone",
                            zone_name(zone));
    source->zone = zone;
    return zone != NULL;
}

static bool write_list(struct dates_source *source, struct buffer *out, struct fault *fault)
{
    struct list_reader list;
    list.count = 0;
    list.zone = (struct text){0};
    list.lacks_zone = false;
    source->anchor = 0;
    if (!read_list(source, &list, fault))
        return false;
    if (list.count > 1 || source->exclude.bytes)
        return blend_write(list.calendars, list.count, out, fault);
    buffer_add(out, (struct text){(const char *)list.calendars, sizeof *list.calendars});
    return true;
}

static bool blame(const char *param, struct fault *fault)
{
    if (fault->kind == FAULT_INVALID_PARAMS)
        fault_blame(fault, param);
    return false;
}

/* Appends the body and the exclusion, and gives the length of the first. */
static bool write_parts(struct dates_source *source, struct buffer *out, size_t *body_length,
                        struct fault *fault)
{
    const char *param = dates_param(source->syntax);
    if (source->expression.length > LIMIT_EXPRESSION_BYTES)
        return REFUSE_PARAM(fault, param, "%s is longer than %zu KiB", param,
                            LIMIT_EXPRESSION_BYTES / KIB);
    struct exclusion_draft excluded;
    bool excludes = false;
    if (source->syntax == DATES_RRULE || source->exclude.bytes)
        memset(&excluded, 0, sizeof excluded);
    if (source->syntax != DATES_PERIOD &&
        !(source->syntax == DATES_RRULE ? ical_write(source, out, &excluded, &excludes, fault)
                                        : write_list(source, out, fault)))
        return blame(param, fault);
    *body_length = out->length - sizeof(struct dates);
    if (source->exclude.bytes && !exclusion_add_lines(&excluded, source->exclude, fault))
        return blame("exclude", fault);
    if (excludes || source->exclude.bytes)
        exclusion_write(&excluded, out);
    return true;
}

struct dates *dates_parse(struct dates_source *source, struct fault *fault)
{
    struct buffer out = {0};
    size_t body_length;
    if (source->exclude.length == 0)
        source->exclude = (struct text){0};
    buffer_add(&out, (struct text){(const char *)&(struct dates){0}, sizeof(struct dates)});
    if (!write_parts(source, &out, &body_length, fault)) {
        buffer_free(&out);
        return NULL;
    }
    const size_t exclusion_length = out.length - sizeof(struct dates) - body_length;
    buffer_add(&out, source->expression);
    buffer_add(&out, source->exclude);
    if (out.failed) {
        buffer_free(&out);
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    }
    struct dates *dates = (void *)out.bytes;
    *dates = (struct dates){
        .expression_length = (uint16_t)source->expression.length,
        .exclude_length = (uint16_t)source->exclude.length,
        .body_length = (uint16_t)body_length,
        .exclusion_length = exclusion_length & 0x3fff,
        .syntax = source->syntax & 3,
    };
    return dates;
}

static uint64_t count_outside(const struct dates *dates, const struct exclusion *exclusion,
                              const struct zone *zone, nanos after, nanos until, uint64_t most,
                              nanos *last)
{
    const void *body = dates->body;
    if (dates_are_plain(dates))
        return calendar_count(body, zone, after, until, most, last);
    const struct blend *blend = dates->syntax == DATES_RRULE ? NULL : body;
    const nanos fraction = blend ? blend->calendars[0].fraction : 0;
    const int64_t from = overlay_second_due_by(after, fraction) + 1;
    const int64_t to = overlay_second_due_by(until, fraction);
    int64_t second = 0;
    uint64_t count;
    if (blend) {
        struct walk walk;
        walk_begin(&walk, blend, NULL, exclusion);
        count = overlay_count(&walk.set, zone, from, to, most, &second);
    } else {
        count = recurrence_count(body, exclusion, zone, from, to, most, &second);
    }
    if (count > 0)
        *last = second * SECOND + fraction;
    return count;
}

uint64_t dates_count(const struct dates *dates, const struct zone *zone, nanos after, nanos until,
                     uint64_t most, nanos *last)
{
    const void *exclusion = dates->exclusion_length ? exclusion_of(dates).bytes : NULL;
    return count_outside(dates, exclusion, zone, after, until, most, last);
}

nanos dates_next(const struct dates *dates, const struct zone *zone, nanos after)
{
    nanos next = NEVER;
    dates_count(dates, zone, after, INSTANT_MAX, 1, &next);
    return next;
}

uint64_t dates_count_periods(const struct dates *dates, const struct zone *zone, nanos after,
                             nanos every, nanos until, uint64_t most, nanos *last)
{
    return period_count((const void *)exclusion_of(dates).bytes, zone, after, every, until, most,
                        last);
}

void dates_refuse_spent(const struct dates *dates, const struct zone *zone, nanos after,
                        const char *when, struct fault *fault)
{
    const struct text expression = text_excerpt(text_trimmed(dates_expression(dates)));
    char shown[sizeof fault->message];
    size_t length = 0;
    for (size_t i = 0; i < expression.length && length < sizeof shown; i++)
        if (expression.bytes[i] != '\r')
            shown[length++] = (char)(expression.bytes[i] == '\n' ? ' ' : expression.bytes[i]);
    const bool is_excluded = dates->exclude_length > 0 &&
                             count_outside(dates, NULL, zone, after, INSTANT_MAX, 1, &(nanos){0});
    fault_set(fault, FAULT_INVALID_PARAMS, is_excluded ? "exclude" : dates_param(dates->syntax),
              "\"%.*s\" can never fire again: %s after %s", (int)length, shown,
              is_excluded ? "exclude leaves it no date" : "it has no date", when);
}
