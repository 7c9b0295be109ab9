#include "daemon/core/job.h"

#include <stdlib.h>

#include "daemon/core/internal.h"
#include "daemon/core/place.h"

#define LONGEST_BACKOFF HOUR

const char *const run_outcome_words[] = {
    "", "ok", "retry", "lease_expired", "worker_lost", "failed", "aborted", NULL};

static struct space *space_of(const struct job *job)
{
    return job->queue->space;
}

static nanos from_now(const struct job *job, nanos wait)
{
    return nanos_add(core_now(space_of(job)->core, KERNEL_MONOTONIC), wait);
}

static struct text bytes_of(const uint64_t *number)
{
    return (struct text){(const char *)number, sizeof *number};
}

struct job *job_find(struct space *space, uint64_t number)
{
    return table_find(&space->assigned, bytes_of(&number));
}

struct job *job_new(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    struct space *space = timer_space(timer);
    struct job *job = quota_allocate(&space->quota, sizeof *job, fault);
    if (!job)
        return NULL;
    *job = (struct job){.timer = timer, .terms = spec->job};
    list_init(&job->with_worker);
    list_init(&job->open);

    const bool has_room = heap_reserve(&space->job_deadlines) || REFUSE_NO_MEMORY(fault);
    job->queue = has_room ? queue_add_timer(space, spec->queue, fault) : NULL;
    if (!job->queue) {
        if (has_room)
            heap_unreserve(&space->job_deadlines);
        quota_free(&space->quota, job, sizeof *job);
        return NULL;
    }
    job->queue->jobs_in[JOB_NONE]++;
    return job;
}

void job_free(struct job *job)
{
    struct space *space = space_of(job);
    job_enter(job, JOB_NONE, 0);
    job->queue->jobs_in[JOB_NONE]--;
    heap_unreserve(&space->job_deadlines);
    queue_remove_timer(job->queue);
    quota_free_copy(&space->quota, &job->last_run.result);
    quota_free(&space->quota, job, sizeof *job);
}

void job_destroy(struct job *job)
{
    if (job)
        free((void *)job->last_run.result.bytes);
    free(job);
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
    job->is_inherited = false;
}

void job_enter(struct job *job, enum job_state state, nanos deadline)
{
    struct space *space = space_of(job);
    leave_state(job);
    if (state == JOB_READY &&
        (timer_is_stopped(job->timer) || table_find(&space->withdrawn, timer_name(job->timer))))
        state = JOB_PARKED;
    job->state = state;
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
        table_label(&space->assigned, job, table_key(&space->assigned, bytes_of(&number)));
        table_insert(&space->assigned, &job->link);
    }
}

void job_open(struct job *job, const struct firing *firing)
{
    job->firing = *firing;
    job->attempt = 0;
    job_enter(job, JOB_READY, 0);
}

void job_reconsider(struct job *job)
{
    if (job->state == JOB_READY || job->state == JOB_PARKED)
        job_enter(job, JOB_READY, 0);
}

void job_assign(struct job *job, struct worker *worker)
{
    struct space *space = space_of(job);
    job->number = space_count_up(space, &space->last_job_number);
    job->attempt++;
    job->started = core_now(space->core, KERNEL_REALTIME);
    job_enter(job, JOB_ASSIGNED, from_now(job, job->terms.lease));
    queue_give_job(worker, job);
    unsaved_add_timer(job->timer);
    space_emit(space, EVENT_ASSIGNED, job->timer);
}

void job_touch(struct job *job)
{
    job->deadline = from_now(job, job->terms.lease);
    heap_move(&space_of(job)->job_deadlines, &job->node, job->deadline);
}

void job_hold_lease(struct job *job)
{
    job->deadline = NEVER;
    heap_move(&space_of(job)->job_deadlines, &job->node, NEVER);
}

void job_start_lease(struct job *job)
{
    job_touch(job);
}

/* However a withdrawn job ends, it only frees the name for the timer that has it now. */
static void end_withdrawn(struct job *job)
{
    struct timer *timer = job->timer;
    const struct timer *successor = table_find(&space_of(job)->timers, timer_name(timer));
    job_enter(job, JOB_NONE, 0);
    timer_remove(timer);
    if (successor && timer_details(successor)->job)
        job_reconsider(successor->details->job);
}

static nanos usual_backoff(const struct job *job)
{
    nanos wait = job->terms.backoff;
    for (uint64_t i = 1; i < job->attempt && wait > 0 && wait < LONGEST_BACKOFF; i++)
        wait = nanos_min(wait * 2, LONGEST_BACKOFF);
    return wait;
}

/* Takes over `result`. */
static void end_attempt(struct job *job, enum run_outcome outcome, nanos after, struct text result)
{
    struct space *space = space_of(job);
    struct timer *timer = job->timer;
    quota_free_copy(&space->quota, &job->last_run.result);
    job->last_run = (struct run){.outcome = outcome,
                                 .started = job->started,
                                 .ended = core_now(space->core, KERNEL_REALTIME),
                                 .result = result};
    if (timer->withdrawn) {
        end_withdrawn(job);
        return;
    }
    unsaved_add_timer(timer);

    const bool ok = outcome == RUN_OK;
    if (!ok && (job->terms.attempts == 0 || job->attempt < job->terms.attempts)) {
        const nanos wait = after == USUAL_BACKOFF ? usual_backoff(job) : after;
        job_enter(job, wait > 0 ? JOB_BACKOFF : JOB_READY, from_now(job, wait));
        return;
    }
    if (!ok)
        space_emit(space, EVENT_FAILED, timer);
    job_enter(job, !ok && timer->exhausted ? JOB_FAILED : JOB_NONE, 0);
    if (ok && timer->exhausted)
        place_finish(timer);
    else
        place_enqueue(timer);
}

static bool report(struct job *job, enum run_outcome outcome, nanos after, struct text result,
                   struct fault *fault)
{
    /* A worker's word is taken even at the limit, or the job would have another run. */
    struct quota *quota = &space_of(job)->quota;
    struct text copy;
    quota->pool->waived = true;
    const bool copied = quota_copy(quota, result, &copy, fault);
    quota->pool->waived = false;
    if (copied)
        end_attempt(job, outcome, after, copy);
    return copied;
}

bool job_ack(struct job *job, struct text result, struct fault *fault)
{
    return report(job, RUN_OK, 0, result, fault);
}

bool job_retry(struct job *job, nanos after, struct text result, struct fault *fault)
{
    return report(job, RUN_RETRY, after, result, fault);
}

void job_release(struct job *job)
{
    if (job->timer->withdrawn) {
        end_withdrawn(job);
        return;
    }
    job->attempt--;
    job_enter(job, JOB_READY, 0);
    unsaved_add_timer(job->timer);
}

void job_reach_deadline(struct job *job)
{
    if (job->state == JOB_BACKOFF)
        job_enter(job, JOB_READY, 0);
    else if (job->is_inherited)
        job_release(job);
    else
        end_attempt(job, RUN_LEASE_EXPIRED, USUAL_BACKOFF, (struct text){0});
}

void job_lose_worker(struct job *job)
{
    end_attempt(job, RUN_WORKER_LOST, USUAL_BACKOFF, (struct text){0});
}
