/* What the core has to say, as data. */
#pragma once

#include <stdbool.h>

#include "proto/nanos.h"

#define NO_FRAME INT64_C(-1)

struct firing {
    uint64_t seq;
    uint64_t count;
    uint64_t skipped;
    uint64_t serial;
    nanos due; /* Unix time on a kernel clock, the clock's reading on an own one */
    nanos late;
    nanos time;
    int64_t frame; /* NO_FRAME outside a tick */
    bool last;
};

enum event_kind {
    EVENT_FIRED,
    EVENT_ASSIGNED, /* the timer's job says to whom */
    EVENT_CREATED,
    EVENT_REPLACED,
    EVENT_UPDATED,
    EVENT_PAUSED,
    EVENT_RESUMED,
    EVENT_CANCELLED,
    EVENT_EXPIRED,
    EVENT_FAILED,
};

struct event {
    enum event_kind kind;
    /* Its name, id, clock and payload can be read until events are cleared, even if it is gone. */
    const struct timer *timer;
    struct firing firing; /* for EVENT_FIRED */
};
