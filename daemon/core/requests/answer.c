#include "daemon/core/requests/answer.h"

#include "daemon/core/lifecycle/attempt.h"

bool answer_ack(struct job *job, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_OK, 0, result}, fault);
}

bool answer_retry(struct job *job, nanos after, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_RETRY, after, result}, fault);
}

bool answer_fail(struct job *job, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_FAILED, 0, result}, fault);
}

void answer_release(struct job *job)
{
    answer_release_for(job, 0);
}

void answer_release_for(struct job *job, nanos wait)
{
    if (job->is_aborted)
        attempt_end(job, &(struct verdict){.outcome = RUN_ABORTED}, NULL);
    else
        attempt_undo(job, wait);
}
