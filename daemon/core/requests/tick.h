/* One tick of a manual clock, a step at a time. */
#pragma once

#include "daemon/core/state/clock.h"

enum tick_phase {
    TICK_QUEUED,
    TICK_FIRING,
    TICK_ENDED,
};

struct tick {
    struct clock *clock;
    enum tick_phase phase;
    int64_t turn;
    struct fine_nanos delta;
    /* The outcome, once it has ended. */
    nanos now;
    int64_t frame;
    uint64_t fired;
    int64_t skipped_frames; /* that lie between the last tick's and this one */
    bool duplicate;
};

/* `frame` is NO_FRAME for the one after the last. A tick that has begun must be stepped to its end,
 * because the clock's later ticks wait for it. */
bool tick_begin(struct tick *tick, struct clock *clock, struct fine_nanos delta, int64_t frame,
                struct fault *fault);

/* False once the tick has ended. */
bool tick_step(struct tick *tick);

/* Whether steps can do nothing until an earlier tick of the clock has ended. */
bool tick_is_blocked(const struct tick *tick);
