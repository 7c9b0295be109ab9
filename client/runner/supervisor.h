/* The loop behind `work` and `runner`. */
#pragma once

#include "client/common/link.h"

#define WORK_MOST_LABELS 16

struct work {
    const char *queue;
    char *const *program; /* NULL for the runner, whose jobs bring their own commands */
    int64_t jobs;
    nanos kill_after; /* NEVER for no limit */
    nanos stop_grace; /* how long commands may go on after SIGTERM; NEVER for no limit */
    bool is_shared;
    const char *labels[WORK_MOST_LABELS + 1]; /* ends in NULL */
};

/* Serves the queue until it is told to stop. */
enum status supervisor_serve(struct link *link, const struct work *work);
