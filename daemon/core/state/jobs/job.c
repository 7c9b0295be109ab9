#include "daemon/core/state/jobs/job.h"

#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/withdrawn.h"

/* How long a worker that confirms has for its first touch. The job is back within five seconds. */
#define TIME_TO_CONFIRM (4 * SECOND)

static nanos time_after(const struct job *job, nanos wait)
{
    return nanos_add(core_job_time(job_space(job)->core), wait);
}

nanos job_deadline(const struct job *job)
{
    const struct space *space = job_space(job);
    return nanos_add(heap_key_of(&space->job_deadlines, &job->node), space->core->stalled);
}

nanos job_next_wait(const struct queue *queue)
{
    const struct lane *lane =
        lane_next(&(struct reach){{queue->unlabelled}, queue->unlabelled != NULL});
    if (!lane)
        return 0;
    const struct job *job = CONTAINER_OF(heap_first(&lane->jobs), struct job, node);
    return nanos_max(0, nanos_subtract(core_now(queue->space->core, KERNEL_REALTIME), job->since));
}

struct job *job_find(struct space *space, uint64_t number)
{
    return table_lookup(&space->assigned, job_key_of(&number));
}

static void leave_state(struct job *job)
{
    struct space *space = job_space(job);
    struct lane *lane = job->lane;
    lane->queue->jobs_in[job->state]--;
    if (job->state == JOB_READY)
        lane_remove(lane, &job->node);
    if (job->state == JOB_BACKOFF || job->state == JOB_ASSIGNED)
        heap_remove(&space->job_deadlines, &job->node);
    job->lane = timer_policy(job->timer)->key.lane;
    if (job->state != JOB_ASSIGNED)
        return;
    if (job->has_slot)
        unsaved_add_timer(job->timer);
    job->has_slot = false;
    table_remove(&space->assigned, &job->link);
    lane_take_back(lane, job);
    if (job->worker)
        worker_take_back_job(job->worker, job);
    quota_free_copy(&space->quota, &job->progress);
    host_release(space, job->host);
    job->host = NULL;
    job->is_inherited = false;
    job->is_aborted = false;
    job->awaits_touch = false;
    job->is_confirmed = false;
}

void job_enter(struct job *job, enum job_state state, nanos wait)
{
    struct space *space = job_space(job);
    leave_state(job);
    if (state == JOB_READY && (timer_is_stopped(job->timer) || withdrawn_hold_back(job->timer)))
        state = JOB_PARKED;
    job->state = state;
    job->since = core_now(space->core, KERNEL_REALTIME);
    job->node.rank = job->firing.serial;
    job_queue(job)->jobs_in[state]++;
    if (job_is_open(job))
        list_append(&space->open_jobs, &job->open);
    else
        list_remove(&job->open);

    /* By serial, so that a job that comes back is still the oldest. */
    if (state == JOB_READY)
        lane_add(job->lane, &job->node, timer_priority(job->timer), job->firing.serial);
    if (state == JOB_BACKOFF || state == JOB_ASSIGNED)
        heap_push(&space->job_deadlines, &job->node, time_after(job, wait));
    if (state == JOB_ASSIGNED) {
        const uint64_t number = job->number;
        table_label(&space->assigned, job, job_key_of(&number));
        table_insert(&space->assigned, &job->link);
        lane_lend(job->lane, job);
    }
    queue_reconsider(job_queue(job));
    if (job->timer->details->extras)
        watch_arm(job->timer);
}

void job_queue_after(struct job *job, nanos wait)
{
    job_enter(job, wait > 0 ? JOB_BACKOFF : JOB_READY, wait);
}

void job_open(struct job *job, const struct firing *firing, nanos late)
{
    job->firing = *firing;
    job->attempt = 0;
    job->has_begun = false;
    job_set_age(job, 0);
    if (job->timer->missed == MISSED_SKIP)
        watch_set_grace(job->timer, nanos_subtract(watch_whole_grace(job->timer), late));
    job_enter(job, JOB_READY, 0);
}

void job_follow_policy(struct job *job)
{
    struct lane *lane = timer_policy(job->timer)->key.lane;
    const bool is_failing = run_has_failed(&job->history.last);
    if (job->state == JOB_ASSIGNED)
        return;
    if (job->state == JOB_READY || job->state == JOB_PARKED) {
        job_reconsider(job);
        return;
    }
    job_queue(job)->jobs_in[job->state]--;
    job_queue(job)->failing -= is_failing;
    job->lane = lane;
    job_queue(job)->jobs_in[job->state]++;
    job_queue(job)->failing += is_failing;
}

void job_reconsider(struct job *job)
{
    if (!job || (job->state != JOB_READY && job->state != JOB_PARKED))
        return;
    const nanos since = job->since;
    const struct key *key = job->state == JOB_READY ? job->lane->key : NULL;
    const uint64_t turn = job->lane->node.rank;
    job_enter(job, JOB_READY, 0);
    if (job->state == JOB_READY && job->lane->key == key)
        lane_keep_turn(job->lane, turn);
    job->since = since;
}

void job_move_deadline(struct job *job, nanos wait)
{
    heap_move(&job_space(job)->job_deadlines, &job->node, time_after(job, wait));
}

void job_hold_lease(struct job *job)
{
    job_move_deadline(job, NEVER);
}

void job_start_lease(struct job *job)
{
    const nanos lease = job_terms_of(job)->lease;
    job_move_deadline(job, job->awaits_touch ? nanos_min(lease, TIME_TO_CONFIRM) : lease);
}

bool job_set_progress(struct job *job, struct text progress)
{
    struct quota *quota = &job_space(job)->quota;
    struct fault unused;
    const struct quota_trial trial = quota_begin_trial(quota);
    quota_free_copy(quota, &job->progress);
    quota_copy(quota, progress, &job->progress, &unused);
    quota_end_trial(quota, trial);
    if (!job->progress.bytes || !quota_admits(quota, trial, 0, &unused)) {
        quota_free_copy(quota, &job->progress);
        return false;
    }
    space_emit(job_space(job), EVENT_PROGRESS, job->timer);
    return true;
}

struct owner *job_holder(const struct job *job)
{
    return job->worker ? job->worker->post.owner : NULL;
}

static void revoke_from(struct owner *owner, const struct job *job, enum revocation_reason reason)
{
    if (owner && !owner->is_closed)
        space_emit(job_space(job), EVENT_REVOKED, job->timer)->revocation =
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
