/* What all namespaces share: the time, the memory, the counters and the list of what is unsaved. */
#pragma once

#include "daemon/core/state/unsaved.h"

/* Ids are handed to namespaces in blocks, so that they tell nothing of another's activity. */
#define ID_BLOCK (UINT64_C(1) << 20)

/* The greatest id, and the greatest serial or job number, that may have been used. */
struct high_water {
    uint64_t id;
    uint64_t serial;
};

struct core {
    struct timeline time;
    struct hash_seed seed;
    struct quota_pool memory;
    struct table spaces;
    struct heap wakes[KERNEL_CLOCK_COUNT];  /* of spaces, by their next deadline */
    struct heap waking[KERNEL_CLOCK_COUNT]; /* of spaces, by when they wake the machine */
    struct high_water used;
    bool has_toiled; /* a step may have taken long; whoever paces the steps clears it */
    bool is_fleet;
    uint64_t boot_digest;  /* tells this boot from others, and is never 0 */
    uint64_t first_serial; /* where each namespace's serials begin, since the daemon started */
    uint64_t random_draws;
    struct hash_seed machine; /* what a fixed jitter is drawn from */
    struct readings stopped;  /* when the last daemon last saved, or else as `started` */
    struct readings started;
    nanos stalled;         /* how long the daemon has stood still, in all */
    bool started_far_back; /* the wall clock was set far back while the daemon was down */
    struct unsaved unsaved;
};

static inline nanos core_now(const struct core *core, enum kernel_clock clock)
{
    return core->time.now.of[clock];
}

static inline nanos space_boottime(const struct space *space)
{
    return core_now(space->core, KERNEL_BOOTTIME);
}

/* The time that leases and backoffs go by: monotonic, less the daemon's own stalls. */
static inline nanos core_job_time(const struct core *core)
{
    return core_now(core, KERNEL_MONOTONIC) - core->stalled;
}

/* A saturated deadline is never due, even on a saturated clock. */
static inline bool is_due(nanos deadline, nanos now)
{
    return deadline <= now && deadline != NEVER;
}
