/* Waiting for a timer's next firing, in two steps, so that `set --wait` can set it in between. */
#pragma once

#include "client/cli/feed.h"

#define FLAG_TIMEOUT FLAG("timeout", "DURATION", "stop waiting after this long, with status 124")

struct wait {
    struct feed feed;
    const char *name;
    nanos since;       /* a last firing from then on is recent enough to count */
    int64_t only_id;   /* 0 for whichever timer has the name */
    int64_t oldest_id; /* timers before this one do not count */
    bool was_pending;  /* it has been seen with a firing still to come */
};

/* Reads --timeout and starts listening. wait_end() is needed whatever the status. */
enum status wait_begin(struct wait *wait, const struct invocation *invocation, struct link *link,
                       const char *name);

/* Waits, unless `status` is a failure already; frees `wait`; and gives the exit status. */
enum status wait_end(struct wait *wait, enum status status);
