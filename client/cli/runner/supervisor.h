/* The loop behind `work` and `runner`. */
#pragma once

#include "client/cli/link/link.h"

struct work {
    const char *queue;
    char *const *program; /* NULL to run each job's own command */
    int64_t jobs;
    nanos kill_after; /* NEVER for no limit */
};

/* Serves the queue until it is told to stop. */
enum status supervisor_serve(struct link *link, const struct work *work);
