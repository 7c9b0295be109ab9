/* The single dates cut time into pieces. The rule is counted within each piece, and each date
 * decides its own second, so that it never matters whether the rule has that second too. */
#include "daemon/calendar/recurrence.h"

#include "daemon/calendar/walk.h"
#include "proto/civil.h"

/* A place in one list of dates. */
struct cursor {
    const int64_t *point;
    const int64_t *end;
    const struct zone *zone; /* NULL for instants */
    int64_t time;            /* the Unix time of `point`, or INT64_MAX at the end */
};

static int64_t time_of(const struct cursor *cursor, const int64_t *point)
{
    if (point == cursor->end)
        return INT64_MAX;
    return cursor->zone ? zone_resolve(cursor->zone, *point * SECOND) / SECOND : *point;
}

static struct cursor cursor_at(const struct recurrence *recurrence, enum point_list list,
                               const struct zone *zone, int64_t from)
{
    struct cursor cursor = {
        .point = recurrence->points + (list == 0 ? 0 : recurrence->ends[list - 1]),
        .end = recurrence->points + recurrence->ends[list],
        .zone = list == ADDED_READINGS || list == REMOVED_READINGS ? zone : NULL,
    };
    for (const int64_t *high = cursor.end; cursor.point < high;) {
        const int64_t *middle = cursor.point + (high - cursor.point) / 2;
        if (time_of(&cursor, middle) < from)
            cursor.point = middle + 1;
        else
            high = middle;
    }
    cursor.time = time_of(&cursor, cursor.point);
    return cursor;
}

/* Moves past `time`, and says whether the list has it. */
static bool cursor_pass(struct cursor *cursor, int64_t time)
{
    const bool has_it = cursor->time == time;
    while (cursor->time == time)
        cursor->time = time_of(cursor, ++cursor->point);
    return has_it;
}

static bool is_excluded(const struct exclusion *exclusion, const struct zone *zone, int64_t time)
{
    return exclusion &&
           exclusion_has_day(exclusion,
                             floor_divide(time + zone_span_at(zone, time).offset, SECONDS_PER_DAY));
}

uint64_t recurrence_count(const struct recurrence *recurrence, const struct exclusion *exclusion,
                          const struct zone *zone, int64_t from, int64_t to, uint64_t most,
                          int64_t *last)
{
    const struct rule *rule = &recurrence->rule;
    const int64_t rule_from = rule->first - ZONE_OFFSET_MAX;
    const int64_t rule_to = nanos_min(recurrence->until, rule->last + ZONE_OFFSET_MAX);
    struct walk walk;
    walk_begin(&walk, NULL, rule, exclusion);
    struct cursor cursors[POINT_LISTS];
    for (enum point_list list = 0; list < POINT_LISTS; list++)
        cursors[list] = cursor_at(recurrence, list, zone, from);

    uint64_t count = 0;
    while (count < most) {
        int64_t point = to + 1;
        for (enum point_list list = 0; list < POINT_LISTS; list++)
            point = nanos_min(point, cursors[list].time);
        const int64_t low = nanos_max(from, rule_from);
        const int64_t high = nanos_min(point - 1, rule_to);
        if (low <= high)
            count += overlay_count(&walk.set, zone, low, high, most - count, last);
        if (point > to || count == most)
            break;

        bool has[POINT_LISTS];
        for (enum point_list list = 0; list < POINT_LISTS; list++)
            has[list] = cursor_pass(&cursors[list], point);
        if (!has[REMOVED_READINGS] && !has[REMOVED_INSTANTS] &&
            !is_excluded(exclusion, zone, point)) {
            count++;
            *last = point;
        }
        from = point + 1;
    }
    return count;
}
