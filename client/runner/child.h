/* A command run for a firing or a job: no shell, a session of its own, under a keeper. */
#pragma once

#include <sys/types.h>

#include "client/runner/keeper.h"
#include "proto/command_payload.h"

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct child_plan {
    char *const *argv;              /* NULL if `command` says what to run */
    struct command_payload command; /* has been checked; empty for a command of timerctl's own */
    struct text event;              /* the params of timer.fired or job.assigned, for TIMERD_* */
    struct text payload;            /* JSON; may be absent */
    struct text alert;   /* a JSON string to run by a shell instead; `event` is then a report */
    const char *account; /* the name that the uid must still have; NULL if that is not checked */
    nanos kill_after;    /* NEVER for no limit */
    const int *outputs;  /* standard output and error; NULL to share timerctl's */

    /* For a job. The run is ended by these deadlines, or when timerctl dies. */
    const struct keeper_deadlines *lease;
    int connection; /* to the daemon, for the keeper to hold */
};

struct child {
    pid_t keeper;
    pid_t heir;       /* the keeper's parent, which after an upgrade is not the caller */
    nanos started_at; /* on CLOCK_BOOTTIME */
    int socket; /* to the keeper, and readable when child_tend() has news; -1 once it is over */
    struct keeper_order order;
    bool order_is_unsent;
    pid_t pid; /* of the command, and its process group; 0 until the keeper has said */
    int wait_status;
    enum keeper_cause cause;
    enum keeper_stage stage;
    int sweeps_left; /* for the orphans of a keeper that was killed */
};

/* Turns child exits and requests to stop into input on the descriptor returned; -1 on failure. */
int children_listen(void);
void children_listen_for_upgrade(int fd);

struct stop_request {
    bool gently;   /* SIGTERM, SIGHUP or SIGINT: let commands finish */
    bool urgently; /* SIGINT after one of those: end them */
    bool upgrade;  /* SIGURG, where children_listen_for_upgrade() was called */
};

/* Reads that descriptor without waiting. Sets, and never clears, the members of `stop`. */
void children_read_signals(int fd, struct stop_request *stop);

/* Collects the processes that have exited. */
void children_reap(void);

/* False, with errno set, only if no process could be made. A command that cannot be run says why
 * on its standard error and exits 126 or 127. */
bool child_start(struct child *child, const struct child_plan *plan);

/* Sends the whole run SIGTERM now, and SIGKILL in 10 s, or after `delay`. Repeating either can only
 * bring the SIGKILL forward. */
void child_terminate(struct child *child);
void child_terminate_within(struct child *child, nanos delay);

/* `connection` is the present one to the daemon, or -1. */
void child_renew(struct child *child, struct keeper_deadlines lease, int connection);

/* True once the run is over; until then, lowers `*wake` as it needs. */
bool child_tend(struct child *child, nanos *wake);

/* Puts `exit` (128 + the signal, if killed), and `signal` and `timed_out` where they apply. */
void child_put_outcome(const struct child *child, struct buffer *result);
