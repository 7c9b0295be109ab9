/* It goes through the zone one span of constant offset at a time.
 *
 * A reading that follows the wall clock simply matches within each span. A fixed one fires when the
 * clock first reaches or passes it. That one rule puts whatever a gap swallowed at its end, once,
 * and leaves out the second pass of a repeated hour. */
#include "daemon/calendar/overlay.h"

#include "proto/civil.h"

uint64_t overlay_count(struct wall_set *set, const struct zone *zone, int64_t from, int64_t to,
                       uint64_t most, int64_t *last)
{
    uint64_t count = 0;
    /* Starts early enough to have seen any reading that the clock has since been set back from. */
    int64_t start = set->has_fixed ? from - 2 * ZONE_OFFSET_MAX - 1 : from;
    int64_t unreached = INT64_MIN;
    while (start <= to && count < most) {
        const struct zone_span span = zone_span_at(zone, start);
        const int64_t end = nanos_min(span.end, to + 1);
        const int64_t highest = end - 1 + span.offset;
        int64_t lowest = nanos_max(start, from) + span.offset;
        int64_t reading;
        uint64_t found = 0;
        if (set->has_fixed && start >= from && unreached < lowest &&
            set->count(set, STRETCH_SWALLOWED, unreached, lowest, 1, &reading) > 0) {
            found = 1;
            reading = lowest++;
        } else if (set->has_following && lowest < unreached) {
            found = set->count(set, STRETCH_REPEATED, lowest, nanos_min(unreached - 1, highest),
                               most - count, &reading);
        }
        found += set->count(set, STRETCH_ORDINARY, nanos_max(lowest, unreached), highest,
                            most - count - found, &reading);
        if (found > 0)
            *last = reading - span.offset;
        count += found;
        unreached = nanos_max(unreached, highest + 1);
        start = end;
    }
    return count;
}

int64_t overlay_second_due_by(nanos time, nanos fraction)
{
    return floor_divide(nanos_max(-1, nanos_min(time, INSTANT_MAX)) - fraction, SECOND);
}
