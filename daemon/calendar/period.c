#include "daemon/calendar/period.h"

#include "proto/civil.h"

uint64_t period_count(const struct exclusion *exclusion, const struct zone *zone, nanos origin,
                      nanos every, nanos until, uint64_t most, nanos *last)
{
    until = nanos_min(until, INSTANT_MAX);
    struct zone_span span = {.end = INT64_MIN};
    uint64_t count = 0;
    /* Each turn takes the times up to the next midnight or change of the clocks. */
    for (nanos time = nanos_add(origin, every); time <= until && count < most;) {
        const int64_t second = floor_divide(time, SECOND);
        if (second >= span.end)
            span = zone_span_at(zone, second);
        const int64_t day = floor_divide(second + span.offset, SECONDS_PER_DAY);
        const int64_t end = nanos_min((day + 1) * SECONDS_PER_DAY - span.offset, span.end);
        const int64_t steps = (nanos_min(end * SECOND - 1, until) - time) / every;
        if (!exclusion_has_day(exclusion, day)) {
            const int64_t taken =
                (uint64_t)steps < most - count ? steps : (int64_t)(most - count - 1);
            count += (uint64_t)taken + 1;
            *last = time + taken * every;
        }
        time = nanos_add(time + steps * every, every);
    }
    return count;
}
