/* What a worker can say of a job that it holds. */
#pragma once

#include "daemon/core/state/jobs/job.h"

/* A worker's answers, where `result` is compact JSON or absent. They are taken at any limit, and
 * fail only if there is no memory for a failure report. */
bool answer_ack(struct job *job, struct text result, struct fault *fault);
bool answer_retry(struct job *job, nanos after, struct text result, struct fault *fault);
bool answer_fail(struct job *job, struct text result, struct fault *fault);

/* These use no attempt. */
void answer_release(struct job *job);
void answer_release_for(struct job *job, nanos wait);
