/* A command run for a firing or a job: no shell, its own process group, input from /dev/null. */
#pragma once

#include <sys/types.h>

#include "proto/buffer.h"
#include "proto/nanos.h"

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct child_plan {
    char *const *argv;
    struct text event;       /* the params of timer.fired or job.assigned, for TIMERD_* */
    struct text payload;     /* JSON; may be absent */
    struct text environment; /* a JSON object of strings; may be absent */
    const char *folder;      /* NULL for the current one */
    nanos kill_after;        /* NEVER for no limit */
    const int *outputs;      /* standard output and error; NULL to share timerctl's */
};

struct child {
    pid_t pid; /* also its process group */
    bool has_exited;
    bool timed_out;
    int wait_status;
    nanos term_at; /* both on CLOCK_MONOTONIC; NEVER if that signal is not to be sent */
    nanos kill_at;
};

/* Turns child exits and requests to stop into input on the descriptor returned; -1 on failure. */
int children_listen(void);

struct stop_request {
    bool gently;   /* SIGTERM, SIGHUP or SIGINT: let commands finish */
    bool urgently; /* SIGINT after one of those: end them */
};

/* Reads that descriptor without waiting. Sets, and never clears, the members of `stop`. */
void children_read_signals(int fd, struct stop_request *stop);

/* Gives one process that has exited, or is false. */
bool children_reap(pid_t *pid, int *wait_status);

/* False, with errno set, only if no process could be made. A command that cannot be run says why
 * on its standard error and exits 126 or 127. */
bool child_start(struct child *child, const struct child_plan *plan);

/* Records the exit if it is this child's. */
void child_note_exit(struct child *child, pid_t pid, int wait_status);

/* Sends SIGTERM now, and SIGKILL in 10 s. Repeating it does nothing. */
void child_terminate(struct child *child);

/* Sends the signals that are due. True once it is over; until then, lowers `*wake` as it needs. */
bool child_tend(struct child *child, nanos *wake);

/* Puts `exit` (128 + the signal, if killed), and `signal` and `timed_out` where they apply. */
void child_put_outcome(const struct child *child, struct buffer *result);
