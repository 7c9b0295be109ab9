/* An attempt at a job, from its beginning to its run, and the retry or the report that follows.
 *
 * An attempt begins when it is assigned, or for a worker that confirms, at its first touch. One
 * that has begun ends as a run, unless its worker gives the job back or declines it. One that has
 * not is undone, as if it had never been. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct verdict {
    enum run_outcome outcome;
    nanos after;        /* the wait before a retry, or USUAL_BACKOFF */
    struct text result; /* borrowed. One that is too large is dropped */
    nanos ran_for;      /* how long the work took, or 0 if that is until now */
};

void attempt_begin(struct job *job);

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
