/* The scheduler: every namespace, and the time that they share.
 *
 * It does no I/O and reads no clock. A driver gives it readings with core_advance, then for each
 * namespace from core_take_due_space calls step_once until that is false, and step_settle after.
 * Any call on a namespace may leave events in it, which the driver must read and clear before its
 * next call on that namespace. Every call does a small, bounded amount of work. */
#pragma once

#include "daemon/core/step.h"
#include "daemon/core/unsaved.h"

/* Ids are handed to namespaces in blocks, so that they tell nothing of another's activity. */
#define ID_BLOCK (UINT64_C(1) << 20)

/* The greatest id, and the greatest serial or job number, that may have been used. */
struct high_water {
    uint64_t id;
    uint64_t serial;
};

struct core_options {
    struct hash_seed seed;
    uint64_t max_memory;
    uint64_t max_total_memory;
    struct boot_id boot;
    struct readings kernel;
    const struct anchor *anchor; /* NULL on a first start */
    struct high_water used;      /* before the daemon started */
    /* It serves several hosts: `boot` and `wake` are refused, and the
     * queues of commands are only for workers that say `shared`. */
    bool is_fleet;
};

struct core {
    struct timeline time;
    struct hash_seed seed;
    struct quota_pool memory;
    struct table spaces;
    struct heap wakes[KERNEL_CLOCK_COUNT];  /* of spaces, by their next deadline */
    struct heap waking[KERNEL_CLOCK_COUNT]; /* of spaces, by when they wake the machine */
    struct high_water used;
    bool is_fleet;
    uint64_t boot_digest;  /* tells this boot from others, and is never 0 */
    uint64_t first_serial; /* where each namespace's serials begin, since the daemon started */
    uint64_t random_draws;
    bool started_far_back; /* the wall clock was set far back while the daemon was down */
    struct unsaved unsaved;
};

/* NULL if out of memory. */
struct core *core_new(const struct core_options *options);

/* Takes NULL. Sweeps and ticks must have ended; owners are freed with their namespaces. */
void core_free(struct core *core);

void core_advance(struct core *core, const struct readings *kernel);

/* The kernel's reading at which there is work, or NEVER. Right once all spaces are settled. */
nanos core_deadline(const struct core *core, enum kernel_clock clock);

/* The same, for when a suspended machine must be woken. Always NEVER on monotonic. */
nanos core_waking_deadline(const struct core *core, enum kernel_clock clock);

/* A namespace that has work to do now, or NULL. It is not given again until it is settled. */
struct space *core_take_due_space(struct core *core);

/* Has every realtime timer look at the wall clock and its zone again, in the background. */
void core_redate(struct core *core, enum sweep_action action);

/* Finds or makes a namespace; NULL if out of memory. */
struct space *core_space(struct core *core, struct space_key key);

/* Frees a namespace if it is empty and has handed out no id, serial or job number. */
bool core_forget_space(struct core *core, struct space *space);

static inline nanos core_now(const struct core *core, enum kernel_clock clock)
{
    return core->time.now.of[clock];
}
