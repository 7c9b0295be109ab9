#include "daemon/core/requests/answer.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/close.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/slot.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

static bool end(struct job *job, enum run_outcome outcome, nanos after, struct work_done answer,
                struct fault *fault)
{
    return attempt_end(job, &(struct verdict){outcome, after, answer.result, answer.ran_for},
                       fault);
}

bool answer_ack(struct job *job, struct work_done answer, struct fault *fault)
{
    return end(job, RUN_OK, 0, answer, fault);
}

bool answer_retry(struct job *job, nanos after, struct work_done answer, struct fault *fault)
{
    return end(job, RUN_RETRY, after, answer, fault);
}

bool answer_fail(struct job *job, struct work_done answer, struct fault *fault)
{
    return end(job, RUN_FAILED, 0, answer, fault);
}

void answer_skip(struct job *job)
{
    if (job->is_aborted)
        end(job, RUN_ABORTED, 0, (struct work_done){0}, NULL);
    else
        close_as_skip(job, SKIP_DECLINED);
}

void answer_release(struct job *job, nanos wait)
{
    if (job->is_aborted)
        end(job, RUN_ABORTED, 0, (struct work_done){0}, NULL);
    else
        attempt_undo(job, wait);
}

bool answer_touch(struct job *job, struct owner *owner)
{
    job_warn_if_aborted(job, owner);
    /* So that the loss of this connection is noticed, as that of the first would have been. */
    if (!job->worker && owner->confirms)
        worker_adopt_job(owner, job);
    if (job->is_aborted)
        return false;
    const bool begins = job->awaits_touch;
    job->is_inherited = false;
    if (begins) {
        job->awaits_touch = false;
        job->is_confirmed = true;
        job->since = core_now(owner->space->core, KERNEL_REALTIME);
        attempt_begin(job);
        unsaved_add_timer(job->timer);
    }
    if (job->is_confirmed)
        slot_claim(job);
    job_start_lease(job);
    return begins;
}
