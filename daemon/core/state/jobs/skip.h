/* Occurrences in a row that did not run, and why. */
#pragma once

#include "proto/nanos.h"
#include <stdbool.h>

enum skip_reason {
    SKIP_NONE,
    SKIP_PAUSED,
    SKIP_LATE,
    SKIP_BUSY,
    SKIP_NOT_STARTED,
    SKIP_DECLINED,
    SKIP_UPSTREAM,
};

#define SKIP_REASON_COUNT (SKIP_UPSTREAM + 1)

/* The protocol's words for the reasons, in order and ending in NULL. */
extern const char *const skip_reason_words[];

struct skip {
    uint64_t id;  /* of the timer that had the name then */
    uint64_t seq; /* of the latest, as is `due` */
    uint64_t count;
    nanos due; /* as in a firing */
    enum skip_reason reason;
};

/* Adds `earlier` to `later`, if they are neighbours with one reason. */
bool skip_merge(struct skip *later, const struct skip *earlier);
