/* Lays a calendar over a zone, one span of constant offset at a time.
 *
 * A schedule that follows the wall clock simply matches within each span. Any other fires when the
 * clock first reaches or passes a matching reading. That one rule puts whatever a gap swallowed at
 * its end, once, and leaves out the second pass of a repeated hour. */
#include "daemon/calendar/calendar.h"

#include "daemon/calendar/wall.h"
#include "proto/civil.h"

bool calendar_equal(const struct calendar *a, const struct calendar *b)
{
    return memcmp(a->years, b->years, sizeof a->years) == 0 && a->weekdays == b->weekdays &&
           a->minutes == b->minutes && a->seconds == b->seconds && a->hours == b->hours &&
           a->days == b->days && a->days_from_end == b->days_from_end &&
           a->fraction == b->fraction && a->months == b->months && a->either_day == b->either_day &&
           a->follows_wall == b->follows_wall;
}

/* The same as calendar_count, over the Unix seconds [from, to]. */
static uint64_t count_seconds(const struct calendar *calendar, const struct zone *zone,
                              int64_t from, int64_t to, uint64_t most, int64_t *last)
{
    uint64_t count = 0;
    /* Starts early enough to have seen any reading that the clock has since been set back from. */
    int64_t start = calendar->follows_wall ? from : from - 2 * ZONE_OFFSET_MAX - 1;
    int64_t unreached = INT64_MIN;
    while (start <= to && count < most) {
        const struct zone_span span = zone_span_at(zone, start);
        const int64_t end = nanos_min(span.end, to + 1);
        int64_t lowest = nanos_max(start, from) + span.offset;
        int64_t reading;
        if (!calendar->follows_wall) {
            const bool after_gap = start >= from && unreached < lowest;
            if (after_gap && wall_count(calendar, unreached, lowest, 1, &reading) > 0) {
                count++;
                lowest++;
                *last = start;
            }
            lowest = nanos_max(lowest, unreached);
            unreached = nanos_max(unreached, end + span.offset);
        }
        const uint64_t found =
            wall_count(calendar, lowest, end - 1 + span.offset, most - count, &reading);
        if (found > 0)
            *last = reading - span.offset;
        count += found;
        start = end;
    }
    return count;
}

/* The latest Unix second whose occurrence, if it had one, would be due by `time`. */
static int64_t second_due_by(const struct calendar *calendar, nanos time)
{
    return floor_divide(nanos_max(-1, nanos_min(time, INSTANT_MAX)) - calendar->fraction, SECOND);
}

uint64_t calendar_count(const struct calendar *calendar, const struct zone *zone, nanos after,
                        nanos until, uint64_t most, nanos *last)
{
    int64_t second = 0;
    const uint64_t count = count_seconds(calendar, zone, second_due_by(calendar, after) + 1,
                                         second_due_by(calendar, until), most, &second);
    if (count > 0)
        *last = second * SECOND + calendar->fraction;
    return count;
}

nanos calendar_next(const struct calendar *calendar, const struct zone *zone, nanos after)
{
    nanos next = NEVER;
    calendar_count(calendar, zone, after, INSTANT_MAX, 1, &next);
    return next;
}
