/* Turns the kernel's readings into times that carry on across reboots.
 *
 * boottime and monotonic restart from zero at each boot, so each gets an offset, and deadlines are
 * kept in the result. A reboot then changes two offsets and no timer. */
#pragma once

#include <stdbool.h>

#include "proto/nanos.h"

enum kernel_clock {
    KERNEL_BOOTTIME,
    KERNEL_MONOTONIC,
    KERNEL_REALTIME,
    KERNEL_CLOCK_COUNT,
};

/* Read realtime last: see `lead`. */
struct readings {
    nanos of[KERNEL_CLOCK_COUNT];
};

struct boot_id {
    char text[40];
};

/* What is saved with every commit, so that the next start can find its place. */
struct anchor {
    struct boot_id boot;
    struct readings now;    /* with the offsets added; realtime is the last one that was trusted */
    struct readings offset; /* realtime's is 0 */
    bool wall_was_set;      /* if not, the downtime that follows is unknown */
};

struct timeline {
    struct boot_id boot;
    struct readings now;
    struct readings offset;
    /* Unix time minus each clock's reading, kept steady against the gaps between readings. */
    struct readings lead;
    bool wall_is_set;
    nanos saved_wall;   /* 0 if none was ever saved */
    nanos trusted_lead; /* boottime's lead when the wall clock was last set; -NEVER if never */
    /* Namespaces whose timers have yet to follow a step far back. Anchors keep the old wall time
     * meanwhile, so that a start after a crash sees the step too. */
    uint32_t rewinds;
    nanos lead_before_rewind;
};

enum wall_change {
    WALL_STEADY,
    WALL_STEPPED,
    WALL_NOW_SET,
    WALL_FAR_BACK, /* by over three hours */
};

/* `saved` is NULL on a first start. Call timeline_advance next. */
void timeline_start(struct timeline *timeline, const struct boot_id *boot,
                    const struct anchor *saved, const struct readings *kernel);

enum wall_change timeline_advance(struct timeline *timeline, const struct readings *kernel);

/* The anchor to save now, whose wall time becomes the last saved one. */
struct anchor timeline_anchor(struct timeline *timeline);

/* While the wall clock is unset: the time on `clock` at which that ends, or NEVER. */
nanos timeline_unset_until(const struct timeline *timeline, enum kernel_clock clock);

const char *timeline_clock_name(enum kernel_clock clock);
