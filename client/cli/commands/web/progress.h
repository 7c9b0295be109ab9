/* The recent progress of the timers whose pages are open, since the daemon keeps only the last. */
#pragma once

#include "client/common/link.h"

enum {
    MOST_FOLLOWED = 16
};

struct followed {
    struct phrase name; /* "" in a free place */
    int64_t subscription;
    nanos asked_at;       /* on CLOCK_MONOTONIC */
    struct buffer events; /* of job.progress, a line for each */
    int64_t first;        /* the number of the first of them */
};

/* Starts zeroed. */
struct progress {
    struct followed timers[MOST_FOLLOWED];
};

/* Answers {name, after} with {events, next}, and follows that timer for a while. */
enum status progress_ask(struct progress *progress, struct link *link, struct text params,
                         struct buffer *reply);

void progress_note(struct progress *progress, const struct timerd_event *event);

/* Stops following the timers that were last asked for before `time`. */
void progress_forget(struct progress *progress, struct link *link, nanos time);
