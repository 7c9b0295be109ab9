/* Ending runs in progress, for `kill` and `cancel --kill`. */
#pragma once

#include "client/cli/listing.h"

/* Start with {.link = ..., .target = ...}, and `id` if there is one. */
struct kill {
    struct link *link;
    const char *target; /* a name or a pattern */
    int64_t id;
    struct listing victims; /* timers, each with its `enum stage` as its rank */
};

/* Starts listening, and notes whose runs are to be ended. The timers may be cancelled after this,
 * since the daemon can still abort the run of one that is gone. */
enum status kill_aim(struct kill *kill);

/* Ends those runs and any that have started since, and waits for the word of their workers. */
enum status kill_finish(struct kill *kill);

void kill_free(struct kill *kill);
