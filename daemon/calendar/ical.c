#include "daemon/calendar/ical.h"

#include <stdlib.h>

#include "daemon/calendar/recurrence.h"
#include "daemon/calendar/rule_text.h"
#include "proto/civil.h"
#include "proto/protocol.h"
#include "proto/reader.h"

enum property {
    DTSTART,
    RRULE,
    RDATE,
    EXDATE,
    PROPERTY_COUNT,
};

static const char *const properties[] = {"DTSTART", "RRULE", "RDATE", "EXDATE"};

struct line {
    enum property property;
    struct text zone; /* its TZID, or absent */
    struct text value;
};

struct point {
    enum point_list list;
    int64_t seconds;
};

struct reader {
    struct dates_source *source;
    struct fault *fault;
    struct exclusion_draft *excluded;
    bool excludes;
    struct line start; /* its value is absent if there is none */
    struct text rule;
    int64_t first; /* the reading of DTSTART, or of what stands in for it */
    struct text other_name;
    const struct zone *other_zone;
    size_t count;
    struct point points[LIMIT_RULE_DATES + 1];
};

/* PROPERTY_COUNT if the text does not start with one. */
static enum property property_at(struct text text)
{
    for (enum property property = 0; property < PROPERTY_COUNT; property++) {
        struct text rest = text;
        if (read_literal(&rest, properties[property]) && text_has_byte(TEXT(":;"), read_peek(rest)))
            return property;
    }
    return PROPERTY_COUNT;
}

/* Joins folded lines. A property starts a line even after a mere space, as AWX writes them, or
 * after a backslash and an n that no shell has turned into a line break. */
static void unfold(struct text rest, struct buffer *lines)
{
    while (rest.length > 0) {
        const struct text before = rest;
        while (read_spaces(&rest) || read_literal(&rest, "\\n") || read_literal(&rest, "\\r"))
            continue;
        const struct text gap = {before.bytes, before.length - rest.length};
        if (gap.length == 0)
            buffer_add(lines, read_bytes(&rest, 1));
        else if (rest.length == 0 || property_at(rest) != PROPERTY_COUNT ||
                 text_has_byte(TEXT("\r\nn"), gap.bytes[gap.length - 1]))
            buffer_add_byte(lines, '\n');
        else if (!text_has_byte(gap, '\n'))
            buffer_add_byte(lines, ' ');
    }
}

static bool read_parameters(struct text rest, struct line *line, struct fault *fault)
{
    while (rest.bytes) {
        struct text value = read_part(&rest, ';');
        const struct text name = text_trimmed(read_part(&value, '='));
        value = text_trimmed(value);
        if (read_byte(&value, '"'))
            value = read_part(&value, '"');
        const bool is_type = text_is_word(value, "DATE") || text_is_word(value, "DATE-TIME") ||
                             text_is_word(value, "PERIOD") || text_is_word(value, "RECUR");
        if (text_is_word(name, "TZID") && value.length > 0)
            line->zone = value;
        else if (name.length > 0 && !(text_is_word(name, "VALUE") && is_type))
            return REFUSE_VALUE(fault, "%s has \"%.*s=%.*s\", but takes only TZID and VALUE=DATE",
                                properties[line->property], TEXT_ARGS(text_excerpt(name)),
                                TEXT_ARGS(text_excerpt(value.bytes ? value : TEXT(""))));
    }
    return true;
}

/* Up to the first colon that is not in quotes. */
static struct text read_head(struct text *rest)
{
    size_t length = 0;
    for (bool is_quoted = false; length < rest->length; length++) {
        if (rest->bytes[length] == ':' && !is_quoted)
            break;
        is_quoted ^= rest->bytes[length] == '"';
    }
    return read_bytes(rest, length);
}

static bool read_line(struct text text, struct line *line, struct fault *fault)
{
    *line = (struct line){.property = property_at(text), .value = text};
    struct text head = read_head(&text);
    const bool has_colon = read_byte(&text, ':');
    const struct text name = read_part(&head, ';');
    if (line->property == PROPERTY_COUNT && text_has_byte(name, '=')) {
        line->property = RRULE;
        return true;
    }
    if (line->property == PROPERTY_COUNT)
        return REFUSE_VALUE(fault,
                            "\"%.*s\" is not understood; give a rule such as "
                            "\"FREQ=WEEKLY;BYDAY=TU\", or only the lines DTSTART, RRULE, RDATE "
                            "and EXDATE",
                            TEXT_ARGS(text_excerpt(name)));
    if (!has_colon)
        return REFUSE_VALUE(fault, "%s needs \":\" and a value", properties[line->property]);
    line->value = text;
    return read_parameters(head, line, fault);
}

static bool note_start_or_rule(struct reader *reader, const struct line *line)
{
    if ((line->property == DTSTART && reader->start.value.bytes) ||
        (line->property == RRULE && reader->rule.bytes))
        return REFUSE_VALUE(reader->fault, "there is more than one %s; set a timer for each",
                            properties[line->property]);
    if (line->property == DTSTART)
        reader->start = *line;
    if (line->property == RRULE)
        reader->rule = line->value;
    return true;
}

static bool read_lines(struct reader *reader, struct text lines,
                       bool (*take)(struct reader *reader, const struct line *line))
{
    while (lines.bytes) {
        const struct text text = read_part(&lines, '\n');
        struct line line;
        if (text.length > 0 && (!read_line(text, &line, reader->fault) || !take(reader, &line)))
            return false;
    }
    return true;
}

static int64_t reading_at(const struct zone *zone, int64_t time)
{
    return time + zone_span_at(zone, time).offset;
}

static int64_t midnight_before(int64_t reading)
{
    return floor_divide(reading, SECONDS_PER_DAY) * SECONDS_PER_DAY;
}

static bool settle_start(struct reader *reader)
{
    struct dates_source *source = reader->source;
    if (!reader->start.value.bytes && source->start < 0) {
        if (source->anchor == 0 && !source->is_stored)
            source->anchor =
                midnight_before(reading_at(source->zone, source->now / SECOND)) * SECOND;
        reader->first = source->anchor / SECOND;
        return true;
    }
    source->anchor = 0;
    if (!reader->start.value.bytes) {
        reader->first =
            reading_at(source->zone, (source->start - 1) / SECOND + (source->start > 0));
        return true;
    }
    struct stamp stamp;
    if (!rule_text_read_stamp(reader->start.value, "DTSTART", &stamp, reader->fault))
        return false;
    reader->first = stamp.seconds;
    if (stamp.is_utc)
        reader->start.zone = TEXT("UTC");
    if (reader->start.zone.bytes && !source->is_stored)
        source->zone =
            zones_get_in_any_case(source->zones, reader->start.zone, false, reader->fault);
    return source->zone != NULL;
}

/* Each zone is a file to read, so their number is bounded. */
static const struct zone *other_zone(struct reader *reader, struct text name)
{
    if (!reader->other_zone) {
        reader->other_name = name;
        reader->other_zone = zones_get_in_any_case(reader->source->zones, name,
                                                   reader->source->is_stored, reader->fault);
    } else if (!text_equal(name, reader->other_name)) {
        (void)REFUSE_VALUE(reader->fault,
                           "\"%.*s\" is one zone too many; RDATE and EXDATE may be in that of "
                           "DTSTART, in UTC and in one other",
                           TEXT_ARGS(text_excerpt(name)));
        return NULL;
    }
    return reader->other_zone;
}

static bool add_date(struct reader *reader, const struct line *line, struct stamp stamp)
{
    if (stamp.is_date && line->property == EXDATE) {
        const int64_t day = stamp.seconds / SECONDS_PER_DAY;
        exclusion_add_days(reader->excluded, day, day);
        reader->excludes = true;
        return true;
    }
    /* A date this far out can never fire, and would overflow as nanoseconds. */
    if (stamp.seconds < -SECONDS_PER_DAY || stamp.seconds > INSTANT_MAX / SECOND + SECONDS_PER_DAY)
        return true;
    if (stamp.is_date) {
        stamp.seconds += reader->first - midnight_before(reader->first);
    } else if (!stamp.is_utc && line->zone.bytes && !text_equal(line->zone, reader->start.zone)) {
        const struct zone *zone = other_zone(reader, line->zone);
        if (!zone)
            return false;
        stamp.is_utc = zone != reader->source->zone;
        if (stamp.is_utc)
            stamp.seconds = zone_resolve(zone, stamp.seconds * SECOND) / SECOND;
    }
    const enum point_list list = line->property == EXDATE
                                     ? (stamp.is_utc ? REMOVED_INSTANTS : REMOVED_READINGS)
                                     : (stamp.is_utc ? ADDED_INSTANTS : ADDED_READINGS);
    if (reader->count == LIMIT_RULE_DATES + (reader->rule.bytes ? 0 : 1))
        return REFUSE_VALUE(reader->fault, "RDATE and EXDATE have more than %d dates",
                            LIMIT_RULE_DATES);
    reader->points[reader->count++] = (struct point){list, stamp.seconds};
    return true;
}

/* With no rule to give it, DTSTART is one more date. */
static bool add_dates(struct reader *reader, const struct line *line)
{
    if (line->property == RRULE || (line->property == DTSTART && reader->rule.bytes))
        return true;
    for (struct text rest = line->value; rest.bytes;) {
        struct text period = read_part(&rest, ',');
        struct stamp stamp;
        if (!rule_text_read_stamp(read_part(&period, '/'), properties[line->property], &stamp,
                                  reader->fault) ||
            !add_date(reader, line, stamp))
            return false;
    }
    return true;
}

static int compare_points(const void *one, const void *other)
{
    const struct point *a = one;
    const struct point *b = other;
    if (a->list != b->list)
        return a->list < b->list ? -1 : 1;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static bool write_recurrence(struct reader *reader, struct text lines, struct buffer *out)
{
    struct recurrence recurrence = {.rule.last = -1, .until = -1};
    if (!read_lines(reader, lines, note_start_or_rule) || !settle_start(reader) ||
        !read_lines(reader, lines, add_dates))
        return false;
    if (!reader->rule.bytes && reader->count <= (reader->start.value.bytes ? 1U : 0U))
        return REFUSE_VALUE(reader->fault,
                            "there is no rule; give one such as \"FREQ=WEEKLY;BYDAY=TU\"");
    if (reader->rule.bytes) {
        recurrence.until = INT64_MAX;
        if (!rule_text_read(reader->rule, reader->first, &recurrence.rule, &recurrence.until,
                            reader->fault))
            return false;
    }
    qsort(reader->points, reader->count, sizeof *reader->points, compare_points);
    for (size_t i = 0; i < reader->count; i++)
        for (enum point_list list = reader->points[i].list; list < POINT_LISTS; list++)
            recurrence.ends[list]++;
    buffer_add(out, (struct text){(const char *)&recurrence, sizeof recurrence});
    for (size_t i = 0; i < reader->count; i++)
        buffer_add(out, (struct text){(const char *)&reader->points[i].seconds, sizeof(int64_t)});
    return true;
}

bool ical_write(struct dates_source *source, struct buffer *out, struct exclusion_draft *excluded,
                bool *excludes, struct fault *fault)
{
    struct reader reader = {.source = source, .fault = fault, .excluded = excluded};
    struct buffer lines = {0};
    unfold(text_trimmed(source->expression), &lines);
    const bool is_written = lines.failed ? REFUSE_NO_MEMORY(fault)
                                         : write_recurrence(&reader, buffer_text(&lines), out);
    buffer_free(&lines);
    *excludes = reader.excludes;
    return is_written;
}
