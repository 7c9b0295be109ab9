#include "daemon/core/job.h"

#include "daemon/core/attempt.h"
#include "daemon/core/internal.h"

/* How soon a lost attempt is ended after all, if there was no memory for its failure report. */
#define NEXT_TRY SECOND

static struct space *space_of(const struct job *job)
{
    return job->queue->space;
}

static nanos from_now(const struct job *job, nanos wait)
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
        queue_take_back_job(job->worker, job);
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
    job_enter(job, wait > 0 ? JOB_BACKOFF : JOB_READY, from_now(job, wait));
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

void job_assign(struct job *job, struct worker *worker)
{
    struct space *space = space_of(job);
    job->number = space_count_up(space, &space->last_job_number);
    job->attempt++;
    job_enter(job, JOB_ASSIGNED, from_now(job, job_terms_of(job)->lease));
    queue_give_job(worker, job);
    const bool was_saved = !job->timer->is_unsaved;
    unsaved_add_timer(job->timer);
    job->timer->was_only_assigned = was_saved;
    space_emit(space, EVENT_ASSIGNED, job->timer);
    space_emit(space, EVENT_STARTED, job->timer);
}

static void move_deadline(struct job *job, nanos wait)
{
    job->deadline = from_now(job, wait);
    heap_move(&space_of(job)->job_deadlines, &job->node, job->deadline);
}

void job_hold_lease(struct job *job)
{
    move_deadline(job, NEVER);
}

void job_start_lease(struct job *job)
{
    move_deadline(job, job_terms_of(job)->lease);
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

static struct owner *holder_of(const struct job *job)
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
        revoke_from(holder_of(job), job, reason);
}

void job_warn_if_aborted(struct job *job, struct owner *owner)
{
    if (job->is_aborted && owner != holder_of(job))
        revoke_from(owner, job, REVOKED_ABORTED);
}

bool job_ack(struct job *job, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_OK, 0, result}, fault);
}

bool job_retry(struct job *job, nanos after, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_RETRY, after, result}, fault);
}

bool job_fail(struct job *job, struct text result, struct fault *fault)
{
    return attempt_end(job, &(struct verdict){RUN_FAILED, 0, result}, fault);
}

void job_release(struct job *job)
{
    job_release_for(job, 0);
}

void job_release_for(struct job *job, nanos wait)
{
    if (job->is_aborted)
        attempt_end(job, &(struct verdict){.outcome = RUN_ABORTED}, NULL);
    else
        attempt_undo(job, wait);
}

void job_abort(struct job *job)
{
    if (job->state == JOB_ASSIGNED) {
        job_revoke(job, REVOKED_ABORTED);
        job->is_aborted = true;
        unsaved_add_timer(job->timer);
        return;
    }
    /* The run stands for the attempt that would have come next. */
    job->attempt++;
    job->since = core_now(space_of(job)->core, KERNEL_REALTIME);
    attempt_end(job, &(struct verdict){.outcome = RUN_ABORTED}, NULL);
}

static void disown(struct job *job)
{
    if (job->worker)
        queue_take_back_job(job->worker, job);
}

static void end_unanswered(struct job *job, enum run_outcome outcome)
{
    struct fault unused;
    if (attempt_end(job, &(struct verdict){.outcome = outcome, .after = USUAL_BACKOFF}, &unused))
        return;
    disown(job);
    move_deadline(job, NEXT_TRY);
}

/* Nobody knows how an inherited attempt went. It is made again as if it had never been, unless the
 * timer's user has asked to hear of failures. */
static bool counts_as_lost(const struct job *job)
{
    return job->is_aborted || timer_policy(job->timer)->key.failure_queue;
}

void job_reach_deadline(struct job *job)
{
    if (job->state == JOB_BACKOFF) {
        job_enter(job, JOB_READY, 0);
    } else if (!job->is_inherited) {
        job_revoke(job, REVOKED_LEASE_EXPIRED);
        if (job->worker)
            queue_set_silent(holder_of(job), true);
        end_unanswered(job, RUN_LEASE_EXPIRED);
    } else if (counts_as_lost(job)) {
        end_unanswered(job, RUN_WORKER_LOST);
    } else {
        attempt_undo(job, 0);
    }
}

void job_lose_worker(struct job *job)
{
    if (holder_of(job)->keeps_leases)
        disown(job);
    else
        end_unanswered(job, RUN_WORKER_LOST);
}
