/* One finished attempt at a job. */
#pragma once

#include "proto/nanos.h"
#include "proto/text.h"

enum run_outcome {
    RUN_NONE, /* no attempt has ended yet */
    RUN_OK,
    RUN_RETRY,
    RUN_LEASE_EXPIRED,
    RUN_WORKER_LOST,
    RUN_FAILED,
    RUN_ABORTED,
};

/* The protocol's words for why an attempt failed, by outcome. */
extern const char *const run_outcome_words[];

struct run {
    enum run_outcome outcome;
    bool result_dropped; /* the worker gave one, and there was no room for it */
    nanos started;       /* Unix time */
    nanos ended;
    struct text result; /* compact JSON, or absent */
    uint64_t id;        /* of the timer that had the name then */
    uint64_t seq;
    uint64_t attempt;
    nanos due; /* as in its firing */
};
