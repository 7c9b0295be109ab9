#include "daemon/calendar/zone.h"

#include "daemon/calendar/tzif.h"
#include "proto/civil.h"

const char *zone_name(const struct zone *zone)
{
    return zone->name;
}

bool zone_is_missing(const struct zone *zone)
{
    return zone->is_missing;
}

struct zone_span zone_span_at(const struct zone *zone, int64_t time)
{
    const struct tzif *tzif = &zone->tzif;
    size_t low = 0;
    size_t high = tzif->span_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (tzif->spans[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < tzif->span_count ? tzif->spans[low] : zone_rule_span_at(&tzif->rule, time);
}

/* Both rules come to one: the first moment at which the clock reads `wall` or later. */
nanos zone_resolve(const struct zone *zone, nanos wall)
{
    const int64_t reading = floor_divide(wall, SECOND);
    for (int64_t start = reading - ZONE_OFFSET_MAX;;) {
        const struct zone_span span = zone_span_at(zone, start);
        if (reading - span.offset < start)
            return start * SECOND;
        if (reading - span.offset < span.end)
            return wall - span.offset * SECOND;
        start = span.end;
    }
}
