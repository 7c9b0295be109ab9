/* What is wrong with a daemon and its timers, as `check` and the web page both tell it. */
#pragma once

#include "client/common/link.h"

struct problem {
    const char *kind;
    const char *name; /* NULL for a problem of the whole daemon */
    const char *message;
};

struct check {
    struct link *link;
    const char *pattern; /* may be NULL */
    nanos max_age;       /* NEVER if none was given */
    int64_t most;        /* no more is asked for once this many are found; 0 for no limit */
    void (*report)(const struct problem *problem, void *context); /* must make no call */
    void *context;

    /* These start at zero. */
    int64_t found;
    bool has_seen_timer;
    bool has_seen_queue; /* a timer that has one, and so can succeed */
};

/* STATUS_DONE says that all was looked at, and not that all is well. */
enum status problems_find(struct check *check);

/* It lasts as any OBJECT() does. */
const char *problem_json(const struct problem *problem);
