/* A small process between timerctl and each command. It is the subreaper of all that the command
 * starts, and holds the deadlines, so a run is ended in time even if timerctl is stopped or dead.
 * The two talk over a socket, in the packets below.
 *
 * It also holds the worker's connection to the daemon open. If the worker dies, the daemon
 * therefore learns of it only when the run is gone, and cannot start another beside it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

#include "proto/nanos.h"

/* From SIGTERM to SIGKILL: usually, and when another worker may be about to get the job. */
#define KEEPER_KILL_DELAY (10 * SECOND)
#define KEEPER_HASTY_KILL_DELAY (500 * MILLISECOND)

/* When to send SIGTERM and SIGKILL to the whole run. Either may be NEVER. */
struct keeper_deadlines {
    nanos term_at;
    nanos kill_at;
    clockid_t clock;
};

enum keeper_cause {
    KEEPER_NO_CAUSE, /* it was not told to end */
    KEEPER_ORDERED,
    KEEPER_TIME_LIMIT,
    KEEPER_LEASE,
    KEEPER_MEMORY, /* the kernel ended it */
    KEEPER_LOST,   /* something killed the keeper */
};

/* How far the command's process got, which says whose its exit status is. */
enum keeper_stage {
    KEEPER_PREPARING,
    KEEPER_ASKING, /* its only_if */
    KEEPER_DECLINED,
    KEEPER_EXECUTING,
};

/* It may come with a connection, which replaces the one that is held. */
struct keeper_order {
    struct keeper_deadlines lease; /* replaces the last */
    nanos end_within; /* if not NEVER: SIGTERM now, and SIGKILL after this at the latest */
};

/* Sent when the command has started, when it signals its parent, and when the run is over. */
struct keeper_report {
    pid_t pid;
    int wait_status;
    enum keeper_cause cause;
    enum keeper_stage stage;
    int signal; /* 0 unless that is the news */
    bool is_over;
};

struct keeper_plan {
    int socket;
    int connection; /* or -1 */
    pid_t command;
    const enum keeper_stage *stage; /* in memory that the command's process shares */
    nanos kill_after;
    struct keeper_deadlines lease; /* with none, the command outlives timerctl */
};

/* Call it in the command's parent, with the signals of children_listen() blocked. */
_Noreturn void keeper_serve(const struct keeper_plan *plan);
