/* What a worker can say of a job that it holds. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct work_done {
    struct text result; /* compact JSON, or absent. One that is too large is dropped */
    nanos ran_for;      /* how long the work took, or 0 if that is until now */
};

/* These are taken at any limit, and fail only if there is no memory for a failure report. */
bool answer_ack(struct job *job, struct work_done answer, struct fault *fault);
bool answer_retry(struct job *job, nanos after, struct work_done answer, struct fault *fault);
bool answer_fail(struct job *job, struct work_done answer, struct fault *fault);

/* Declines the job, whose occurrences become a skip. */
void answer_skip(struct job *job);

/* Gives it back, using no attempt. */
void answer_release(struct job *job, nanos wait);

/* Renews the lease, unless the job was aborted. True if this confirms that the attempt begins, so
 * that the reply must wait until that is saved. */
bool answer_touch(struct job *job, struct owner *owner);
