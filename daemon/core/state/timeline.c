#include "daemon/core/state/timeline.h"

#include <string.h>

#define YEAR_2000 (INT64_C(946684800) * SECOND)
/* How long after boot a wall clock behind the saved time is taken to be waiting for NTP. */
#define SETTLING_TIME (10 * MINUTE)
#define FAR_BACK (3 * HOUR)
#define SMALLEST_STEP (100 * MILLISECOND)
#define READING_GAP (10 * MICROSECOND)

const char *timeline_clock_name(enum kernel_clock clock)
{
    static const char *const names[] = {"boottime", "monotonic", "realtime"};
    return names[clock];
}

static bool wall_is_set(const struct timeline *timeline, const struct readings *kernel)
{
    const nanos wall = kernel->of[KERNEL_REALTIME];
    return wall >= YEAR_2000 &&
           (wall >= timeline->saved_wall || kernel->of[KERNEL_BOOTTIME] >= SETTLING_TIME);
}

/* A boot id can be unreadable, or shared with a container whose clocks are younger. */
static bool is_same_boot(const struct boot_id *boot, const struct anchor *saved,
                         const struct readings *kernel)
{
    for (int clock = KERNEL_BOOTTIME; clock <= KERNEL_MONOTONIC; clock++)
        if (nanos_add(kernel->of[clock], saved->offset.of[clock]) < saved->now.of[clock])
            return false;
    return boot->text[0] && strncmp(boot->text, saved->boot.text, sizeof boot->text) == 0;
}

void timeline_start(struct timeline *timeline, const struct boot_id *boot,
                    const struct anchor *saved, const struct readings *kernel)
{
    *timeline = (struct timeline){.boot = *boot, .trusted_lead = -NEVER};
    if (!saved)
        return;

    timeline->saved_wall = saved->now.of[KERNEL_REALTIME];
    if (timeline->saved_wall > 0)
        timeline->trusted_lead =
            nanos_subtract(timeline->saved_wall, saved->now.of[KERNEL_BOOTTIME]);
    if (is_same_boot(boot, saved, kernel)) {
        timeline->offset = saved->offset;
        return;
    }

    struct readings resumed = saved->now;
    if (saved->wall_was_set && wall_is_set(timeline, kernel)) {
        const nanos downtime = nanos_subtract(kernel->of[KERNEL_REALTIME], timeline->saved_wall);
        resumed.of[KERNEL_BOOTTIME] =
            nanos_add(resumed.of[KERNEL_BOOTTIME], nanos_max(downtime, 0));
    }
    for (int clock = KERNEL_BOOTTIME; clock <= KERNEL_MONOTONIC; clock++)
        timeline->offset.of[clock] = nanos_subtract(resumed.of[clock], kernel->of[clock]);
}

enum wall_change timeline_advance(struct timeline *timeline, const struct readings *kernel)
{
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        timeline->now.of[clock] = nanos_add(kernel->of[clock], timeline->offset.of[clock]);
        /* The time between two readings only ever adds to a lead, so the least is the truest. */
        const nanos lead = nanos_subtract(kernel->of[KERNEL_REALTIME], timeline->now.of[clock]);
        nanos *kept = &timeline->lead.of[clock];
        if (lead < *kept || lead > nanos_add(*kept, READING_GAP))
            *kept = lead;
    }

    const bool was_set = timeline->wall_is_set;
    timeline->wall_is_set = wall_is_set(timeline, kernel);
    if (!timeline->wall_is_set)
        return was_set ? WALL_STEPPED : WALL_STEADY;

    const nanos step = nanos_subtract(timeline->lead.of[KERNEL_BOOTTIME], timeline->trusted_lead);
    if (timeline->rewinds == 0)
        timeline->lead_before_rewind = timeline->trusted_lead;
    timeline->trusted_lead = timeline->lead.of[KERNEL_BOOTTIME];
    if (step < -FAR_BACK)
        return WALL_FAR_BACK;
    if (!was_set)
        return WALL_NOW_SET;
    return step < -SMALLEST_STEP || step > SMALLEST_STEP ? WALL_STEPPED : WALL_STEADY;
}

struct anchor timeline_anchor(struct timeline *timeline)
{
    const bool is_trusted = timeline->wall_is_set && timeline->rewinds == 0;
    if (is_trusted)
        timeline->saved_wall = timeline->now.of[KERNEL_REALTIME];
    struct anchor anchor = {timeline->boot, timeline->now, timeline->offset, is_trusted};
    anchor.now.of[KERNEL_REALTIME] =
        timeline->rewinds == 0
            ? timeline->saved_wall
            : nanos_add(timeline->now.of[KERNEL_BOOTTIME], timeline->lead_before_rewind);
    return anchor;
}

nanos timeline_unset_until(const struct timeline *timeline, enum kernel_clock clock)
{
    if (timeline->wall_is_set || clock == KERNEL_MONOTONIC)
        return NEVER;
    const bool is_before_2000 = timeline->now.of[KERNEL_REALTIME] < YEAR_2000;
    if (clock == KERNEL_REALTIME)
        return is_before_2000 ? YEAR_2000 : timeline->saved_wall;
    return is_before_2000 ? NEVER : nanos_add(SETTLING_TIME, timeline->offset.of[clock]);
}
