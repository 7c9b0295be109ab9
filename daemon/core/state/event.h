/* What the core has to say, as data. */
#pragma once

#include <stdbool.h>

#include "daemon/core/state/jobs/run.h"
#include "daemon/core/state/jobs/skip.h"

#define NO_FRAME INT64_C(-1)

struct firing {
    uint64_t seq;
    uint64_t count;
    uint64_t skipped;
    uint64_t serial;
    nanos due; /* Unix time on a kernel clock, the clock's reading on an own one */
    nanos late;
    nanos time;
    int64_t frame;  /* NO_FRAME outside a tick */
    uint64_t cause; /* the seq of the success that it follows, or 0 */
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
    EVENT_STARTED, /* this and the next: the timer's job has the rest */
    EVENT_PROGRESS,
    EVENT_SKIPPED,
    EVENT_ENDED,
    EVENT_REVOKED, /* for one worker alone */
};

/* Whether it is sent as timer.changed. */
static inline bool event_is_change(enum event_kind kind)
{
    return kind >= EVENT_CREATED && kind <= EVENT_FAILED;
}

/* Whether it is for subscriptions with `runs`. */
static inline bool event_is_of_run(enum event_kind kind)
{
    return kind >= EVENT_STARTED && kind <= EVENT_ENDED;
}

struct ending {
    struct run run;
    bool is_final;      /* no retry follows */
    bool is_unanswered; /* it was aborted, and its worker never said that it had stopped */
};

enum revocation_reason {
    REVOKED_ABORTED,
    REVOKED_LEASE_EXPIRED,
    REVOKED_CANCELLED,
    REVOKED_REPLACED,
};

struct revocation {
    struct owner *owner; /* never a closed one */
    uint64_t job_number;
    enum revocation_reason reason;
};

struct event {
    enum event_kind kind;
    /* Its name, id, clock and payload can be read until events are cleared, even if it is gone. */
    const struct timer *timer;
    union {
        struct firing firing; /* for EVENT_FIRED */
        struct skip skip;     /* for EVENT_SKIPPED */
        /* For EVENT_ASSIGNED: the commit that must be on disk before the worker is told, or 0.
         * Otherwise a crash could forget an attempt that counts toward a limit. */
        uint64_t ticket;
        struct ending ending;         /* for EVENT_ENDED */
        struct revocation revocation; /* for EVENT_REVOKED */
    };
};
