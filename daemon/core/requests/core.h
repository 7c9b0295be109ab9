/* The scheduler: every namespace, and the time that they share.
 *
 * It does no I/O and reads no clock. A driver gives it readings with core_advance, then for each
 * namespace from core_take_due_space calls step_once until that is false, and step_settle after.
 * Any call on a namespace may leave events in it, which the driver must read and clear before its
 * next call on that namespace. Every call does a small, bounded amount of work. */
#pragma once

#include "daemon/core/requests/step.h"
#include "daemon/core/state/core.h"

struct core_options {
    struct hash_seed seed;
    uint64_t max_memory;
    uint64_t max_total_memory;
    struct boot_id boot;
    struct text machine; /* its id, or a fleet's name: what a fixed jitter is drawn from */
    struct readings kernel;
    const struct anchor *anchor; /* NULL on a first start */
    struct high_water used;      /* before the daemon started */
    /* It serves several hosts: `boot` and `wake` are refused, and the
     * queues of commands are only for workers that say `shared`. */
    bool is_fleet;
};

/* NULL if out of memory. */
struct core *core_new(const struct core_options *options);

/* Takes NULL. Sweeps and ticks must have ended; owners are freed with their namespaces. */
void core_free(struct core *core);

void core_advance(struct core *core, const struct readings *kernel);

/* The daemon has stood still for this long, so that workers could not be heard. Call it before any
 * step at the new time. */
void core_note_stall(struct core *core, nanos length);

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

/* Records which account a namespace belongs to. While it is held, nothing in it fires or is
 * assigned. This works even while saving fails. */
void core_set_account(struct space *space, struct text account, bool is_held);
