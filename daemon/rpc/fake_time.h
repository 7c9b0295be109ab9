/* Clocks that stand still until daemon.advance moves them, for testing other programs.
 *
 * Time moves only while the service has nothing else to do, and never past a deadline. So all that
 * a firing causes has happened before the next one, as if the machine were endlessly quick. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/core/state/timeline.h"

struct service;
struct session;

struct fake_time {
    bool is_on;
    struct readings now;
    struct list advances; /* the sessions that have asked for one, which are served in order */
    nanos look_again;     /* on the real monotonic clock: when a worker's time is up, or NEVER */
};

/* One call of daemon.advance. With neither `by` nor `to`, it goes to the next deadline. */
struct advance {
    nanos by; /* NEVER if not given */
    nanos to; /* the same */
    bool has_begun;
    bool has_ended;
    bool is_stuck; /* it ended early, so as not to run out the lease of its caller's new job */
    uint64_t fired_before;
    uint64_t known_job; /* the number of the caller's newest, when it asked */
};

/* How long time has stood still for a connection's attempts, which go by their job numbers. */
struct patience {
    uint64_t excused; /* it and all earlier attempts have had their time */
    uint64_t awaited;
    nanos until; /* for `awaited`, on the real monotonic clock */
};

/* The readings of a machine that has just booted, at the Unix time `wall`. */
static inline struct readings fake_time_at_boot(nanos wall)
{
    return (struct readings){.of[KERNEL_REALTIME] = wall};
}

/* Puts the session's advance in line. */
void fake_time_enqueue(struct session *session);

/* Takes the first advance one deadline further, or ends it and schedules its session. The service
 * must be idle, with no work due. False if there is nothing to do but wait. */
bool fake_time_step(struct service *service);
