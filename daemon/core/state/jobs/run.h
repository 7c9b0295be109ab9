/* One finished attempt at a job. */
#pragma once

#include "proto/buffer.h"
#include "proto/nanos.h"

enum run_outcome {
    RUN_NONE, /* no attempt has ended yet */
    RUN_OK,
    RUN_RETRY,
    RUN_LEASE_EXPIRED,
    RUN_WORKER_LOST,
    RUN_FAILED,
    RUN_ABORTED,
    RUN_INTERRUPTED, /* nobody answered for it after a restart; it used no attempt */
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
    nanos due;        /* as in its firing */
    uint64_t count;   /* likewise; 0 in a run from before format 3 */
    const char *host; /* or NULL */
};

static inline bool run_has_failed(const struct run *run)
{
    return run->outcome > RUN_OK;
}

/* Rounded up. */
static inline uint32_t run_seconds(const struct run *run)
{
    return (
        uint32_t)(nanos_add(nanos_max(0, nanos_subtract(run->ended, run->started)), SECOND - 1) /
                  SECOND);
}

/* A run as JSON members, with no braces: those of `last_run`, or all of them. These are here rather
 * than with the other encoders because a failure report holds a run. */
void run_emit_outcome(struct buffer *out, const struct run *run);
void run_emit_members(struct buffer *out, const struct run *run);
