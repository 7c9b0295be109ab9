/* One job in a worker's hands: its command, and then its result. */
#pragma once

#include "client/common/format.h"
#include "client/lib/timerd.h"
#include "client/runner/child.h"
#include "client/runner/relay.h"

enum run_kind {
    RUN_WORK,    /* the worker's own command */
    RUN_COMMAND, /* the command in the payload */
    RUN_ALERT,   /* the on_failure or on_recovery in a report */
};

enum run_stage {
    RUN_QUEUED,   /* it has no place, and the daemon may take it back */
    RUN_ADMITTED, /* it has one, and waits for the answer to a touch */
    RUN_STARTED,
    RUN_FINISHED,
};

enum run_outcome {
    RUN_FAILED,
    RUN_SUCCEEDED,
    RUN_DECLINED, /* by its only_if */
    RUN_HOPELESS, /* another attempt would fail in the same way */
};

/* Whether the daemon still counts the job as this worker's. */
enum lease_state {
    LEASE_HELD,
    LEASE_IN_DOUBT, /* until a touch is answered */
    LEASE_LOST,
};

/* For lease.c to keep. Times are on CLOCK_MONOTONIC, but for the two that say otherwise. */
struct lease {
    enum lease_state state;
    struct phrase job;
    nanos length;
    bool is_carried; /* from an earlier connection, so not yet within this one's prefetch */
    bool is_revoked; /* the attempt is over for the daemon, so its command is being ended */
    nanos touch_at;
    nanos sent_at; /* of the latest touch, or when that would have been sent */
    nanos report_at;
    nanos forget_at;       /* once it is finished and lost */
    int64_t touch_request; /* each 0 unless a reply is awaited */
    int64_t report_request;
    nanos touched_at; /* on CLOCK_BOOTTIME: when that touch was sent */
    nanos renewed_at; /* likewise, the latest that the daemon has confirmed */

    bool is_announced;   /* this connection has had some progress */
    int64_t output_sent; /* as progress */
    nanos progress_at;
};

struct run {
    struct run *next;
    enum run_kind kind;
    bool is_recovery;
    struct log_source source; /* its timer and occurrence. An alert has the failed timer's name */
    struct phrase key;        /* its lock; empty if it has none */
    struct lease lease;

    enum run_stage stage;
    struct buffer assignment; /* the params of job.assigned, until it starts */
    struct child child;
    uint64_t ok_exits[4]; /* a bit for each exit status that is a success */
    nanos length;         /* once it is finished */
    struct transcript transcript;
    struct buffer result;  /* an object, as put_*() make it */
    int64_t result_offset; /* where the output in it starts */
    enum run_outcome outcome;
};

/* A queued run, with no lease yet. */
struct run *run_new(const struct timerd_event *assigned, enum run_kind kind);
void run_free(struct run *run);

/* `plan` has the lease, and for RUN_WORK the command and its time limit. `kept` is how much output
 * may wait to be sent as progress. A run that cannot start is finished, and has failed. */
void run_start(struct run *run, struct child_plan plan, size_t kept, struct relays *relays);

/* Finishes a started run that is over. Until then, lowers `*wake` as it needs. */
void run_tend(struct run *run, struct relays *relays, nanos *wake);
