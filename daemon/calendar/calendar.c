#include "daemon/calendar/calendar.h"

#include "daemon/calendar/overlay.h"
#include "daemon/calendar/wall.h"

bool calendar_equal(const struct calendar *a, const struct calendar *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

struct calendar_set {
    struct wall_set set; /* first, so that each pointer is also one to the other */
    const struct calendar *calendar;
};

/* All its readings are of one sort, so it is never asked about a stretch that leaves them out. */
static uint64_t count_readings(struct wall_set *set, enum stretch_kind kind, int64_t from,
                               int64_t to, uint64_t most, int64_t *last)
{
    (void)kind;
    return wall_count(((struct calendar_set *)set)->calendar, from, to, most, last);
}

uint64_t calendar_count(const struct calendar *calendar, const struct zone *zone, nanos after,
                        nanos until, uint64_t most, nanos *last)
{
    struct calendar_set readings = {
        {count_readings, !calendar->follows_wall, calendar->follows_wall}, calendar};
    int64_t second = 0;
    const uint64_t count =
        overlay_count(&readings.set, zone, overlay_second_due_by(after, calendar->fraction) + 1,
                      overlay_second_due_by(until, calendar->fraction), most, &second);
    if (count > 0)
        *last = second * SECOND + calendar->fraction;
    return count;
}
