/* Adds up the time for which something was true. Each call is given the same clock's reading. */
#pragma once

#include "proto/nanos.h"
#include <stdbool.h>

struct stopwatch {
    nanos total; /* of the spells that have ended */
    nanos since;
    bool is_running;
};

static inline nanos stopwatch_read(const struct stopwatch *watch, nanos now)
{
    return watch->is_running ? nanos_add(watch->total, nanos_subtract(now, watch->since))
                             : watch->total;
}

static inline void stopwatch_set(struct stopwatch *watch, bool is_running, nanos now)
{
    if (is_running != watch->is_running)
        *watch = (struct stopwatch){stopwatch_read(watch, now), now, is_running};
}

/* A clock that stands still while the stopwatch runs. */
static inline nanos stopwatch_time_outside(const struct stopwatch *watch, nanos now)
{
    return nanos_subtract(now, stopwatch_read(watch, now));
}
