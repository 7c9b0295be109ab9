/* Keeps the core's durable state in a database. A thread of its own does the writing, so that after
 * store_open and until store_close no call here waits on the disk. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/core/requests/core.h"

struct store;

struct store_options {
    const struct backend_calls *backend;
    const char *folder; /* made, with its parents, if it is missing */
    struct zones *zones;
    struct core_options core;                       /* the store fills in `anchor` and `used` */
    void (*log)(int priority, const char *message); /* called on the caller's thread only */
    void *context;                                  /* for the back end */
    bool is_fake_time; /* a store serves only the kind of time that it was made under */
    /* Other hosts depend on it. It must be writable at the start, every commit has the anchor, and
     * a failure is the caller's to report. */
    bool is_shared;
    /* A real monotonic time, by which to pace commits. NULL to go by the core's. */
    nanos (*read_pace)(void);
};

/* Opens or creates the store, and loads it into a new core, which the caller frees after
 * store_close. NULL, with a message that says what to do, if the daemon cannot start. */
struct store *store_open(const struct store_options *options, struct core **core,
                         struct fault *fault);

/* Saves all that is unsaved, brings the core up to date as store_collect does, then frees the
 * store. False if that could not be saved. */
bool store_close(struct store *store);

/* Becomes readable when the writer has news. Call store_collect then. */
int store_descriptor(const struct store *store);

/* Brings the core's `saved_ticket` and `is_failing` up to date. */
void store_collect(struct store *store);

/* Call once in every loop pass, with the greatest ticket that a held reply waits for. It does a
 * slice of copying, and may set `is_failing`. Gives the monotonic reading of the kernel (or of
 * `read_pace`) by which it must be called again: NEVER if there is no need, and a past one if it
 * has more to do now. */
nanos store_pump(struct store *store, uint64_t wanted_ticket);

/* Why saving fails, or NULL while it works. */
const char *store_failure(const struct store *store);
