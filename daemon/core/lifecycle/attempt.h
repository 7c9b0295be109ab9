/* What follows when an attempt at a job is over: its run, a retry or a report, and the timer's next
 * occurrence. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct verdict {
    enum run_outcome outcome;
    nanos after;        /* the wait before a retry, or USUAL_BACKOFF */
    struct text result; /* borrowed */
};

/* False, with nothing changed, if there is no memory for a failure report. An abort has none. */
bool attempt_end(struct job *job, const struct verdict *verdict, struct fault *fault);

/* As if the attempt had never been: the job is ready again after `wait`. */
void attempt_undo(struct job *job, nanos wait);

/* Gives up a job that is open. One that is assigned ends when its worker answers or is lost. */
void attempt_abort(struct job *job);

/* Its lease or its backoff is over. */
void attempt_reach_deadline(struct job *job);

/* Its worker's connection has closed. */
void attempt_lose_worker(struct job *job);
