/* One job in a worker's hands: its command, and then its result. */
#pragma once

#include "client/cli/runner/child.h"
#include "client/cli/runner/relay.h"
#include "client/cli/text/format.h"
#include "client/lib/timerd.h"

enum run_stage {
    RUN_QUEUED,
    RUN_STARTED,
    RUN_FINISHED,
};

/* Whether the daemon still counts the job as this worker's. */
enum run_claim {
    CLAIM_HELD,
    CLAIM_IN_DOUBT, /* the connection was lost since it was last known to */
    CLAIM_LOST,
};

struct run {
    struct run *next;
    struct phrase name;
    int64_t id;
    int64_t seq;
    int64_t attempt;

    enum run_stage stage;
    struct buffer assignment; /* the params of job.assigned */
    struct child child;
    struct buffer tail;
    struct buffer result; /* an object, as put_*() make it */
    bool succeeded;

    enum run_claim claim;
    struct phrase job;
    nanos lease;
    bool is_carried;       /* assigned to an earlier connection, so outside this one's prefetch */
    nanos touch_at;        /* on CLOCK_MONOTONIC */
    nanos forget_at;       /* once it is finished and lost */
    int64_t touch_request; /* each 0 unless a reply is awaited */
    int64_t report_request;
};

/* A queued run, with no claim yet. */
struct run *run_new(const struct timerd_event *assigned);
void run_free(struct run *run);

/* Starts `program`, or if that is NULL the command in the job's payload. A run that cannot start
 * is finished, and has failed. */
void run_start(struct run *run, char *const *program, nanos kill_after, struct relays *relays);

/* For when its child is over. */
void run_finish(struct run *run, struct relays *relays);
