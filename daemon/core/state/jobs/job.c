#include "daemon/core/state/jobs/job.h"

#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

static struct space *space_of(const struct job *job)
{
    return job->queue->space;
}

nanos job_time_after(const struct job *job, nanos wait)
{
    return nanos_add(core_now(space_of(job)->core, KERNEL_MONOTONIC), wait);
}

/* No client chooses a job's number, so a multiplication spreads them well enough. */
static struct table_key key_of(const uint64_t *number)
{
    return (struct table_key){{(const char *)number, sizeof *number},
                              (uint32_t)(*number * UINT64_C(0x9e3779b97f4a7c15) >> 32)};
}

struct job *job_find(struct space *space, uint64_t number)
{
    return table_lookup(&space->assigned, key_of(&number));
}

static void leave_state(struct job *job)
{
    struct space *space = space_of(job);
    job->queue->jobs_in[job->state]--;
    if (job->state == JOB_READY)
        heap_remove(&job->queue->ready, &job->node);
    if (job->state == JOB_BACKOFF || job->state == JOB_ASSIGNED)
        heap_remove(&space->job_deadlines, &job->node);
    if (job->state != JOB_ASSIGNED)
        return;
    table_remove(&space->assigned, &job->link);
    if (job->worker)
        worker_take_back_job(job->worker, job);
    quota_free_copy(&space->quota, &job->progress);
    job->is_inherited = false;
    job->is_aborted = false;
}

void job_enter(struct job *job, enum job_state state, nanos deadline)
{
    struct space *space = space_of(job);
    leave_state(job);
    if (state == JOB_READY &&
        (timer_is_stopped(job->timer) || table_find(&space->withdrawn, timer_name(job->timer))))
        state = JOB_PARKED;
    job->state = state;
    job->since = core_now(space->core, KERNEL_REALTIME);
    job->deadline = deadline;
    job->node.rank = job->firing.serial;
    job->queue->jobs_in[state]++;
    if (state == JOB_NONE || state == JOB_FAILED)
        list_remove(&job->open);
    else
        list_append(&space->open_jobs, &job->open);

    if (state == JOB_READY) {
        /* By serial, so that a job that comes back is still the oldest. */
        heap_push(&job->queue->ready, &job->node, (int64_t)job->firing.serial);
        queue_reconsider(job->queue);
    }
    if (state == JOB_BACKOFF || state == JOB_ASSIGNED)
        heap_push(&space->job_deadlines, &job->node, deadline);
    if (state == JOB_ASSIGNED) {
        const uint64_t number = job->number;
        table_label(&space->assigned, job, key_of(&number));
        table_insert(&space->assigned, &job->link);
    }
}

void job_queue_after(struct job *job, nanos wait)
{
    job_enter(job, wait > 0 ? JOB_BACKOFF : JOB_READY, job_time_after(job, wait));
}

void job_open(struct job *job, const struct firing *firing)
{
    job->firing = *firing;
    job->attempt = 0;
    job_enter(job, JOB_READY, 0);
}

void job_reconsider(struct job *job)
{
    if (!job || (job->state != JOB_READY && job->state != JOB_PARKED))
        return;
    const nanos since = job->since;
    job_enter(job, JOB_READY, 0);
    job->since = since;
}

void job_move_deadline(struct job *job, nanos wait)
{
    job->deadline = job_time_after(job, wait);
    heap_move(&space_of(job)->job_deadlines, &job->node, job->deadline);
}

void job_hold_lease(struct job *job)
{
    job_move_deadline(job, NEVER);
}

void job_start_lease(struct job *job)
{
    job_move_deadline(job, job_terms_of(job)->lease);
}

void job_touch(struct job *job)
{
    if (!job->is_aborted)
        job_start_lease(job);
}

bool job_set_progress(struct job *job, struct text progress)
{
    struct quota *quota = &space_of(job)->quota;
    struct fault unused;
    const struct quota_trial trial = quota_begin_trial(quota);
    quota_free_copy(quota, &job->progress);
    quota_copy(quota, progress, &job->progress, &unused);
    quota_end_trial(quota, trial);
    if (!job->progress.bytes || !quota_admits(quota, trial, 0, &unused)) {
        quota_free_copy(quota, &job->progress);
        return false;
    }
    space_emit(space_of(job), EVENT_PROGRESS, job->timer);
    return true;
}

struct owner *job_holder(const struct job *job)
{
    return job->worker ? job->worker->post.owner : NULL;
}

static void revoke_from(struct owner *owner, const struct job *job, enum revocation_reason reason)
{
    if (owner && !owner->is_closed)
        space_emit(space_of(job), EVENT_REVOKED, job->timer)->revocation =
            (struct revocation){owner, job->number, reason};
}

void job_revoke(const struct job *job, enum revocation_reason reason)
{
    if (job && !job->is_aborted)
        revoke_from(job_holder(job), job, reason);
}

void job_warn_if_aborted(struct job *job, struct owner *owner)
{
    if (job->is_aborted && owner != job_holder(job))
        revoke_from(owner, job, REVOKED_ABORTED);
}
