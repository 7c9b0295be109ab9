#include "daemon/core/lifecycle/attempt.h"

#include "daemon/core/lifecycle/report.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/schedule.h"

#define LONGEST_BACKOFF HOUR

/* How soon a lost attempt is ended after all, if there was no memory for its failure report. */
#define NEXT_TRY SECOND

static struct timer *successor_of(const struct timer *withdrawn)
{
    return table_find(&timer_space(withdrawn)->timers, timer_name(withdrawn));
}

/* However a withdrawn job ends, it only frees the name for the timer that has it now. */
static void end_withdrawn(struct job *job)
{
    const struct timer *successor = successor_of(job->timer);
    job_enter(job, JOB_NONE, 0);
    retire_remove(job->timer);
    if (successor)
        job_reconsider(timer_job(successor));
}

void attempt_undo(struct job *job, nanos wait)
{
    if (job->timer->withdrawn) {
        end_withdrawn(job);
        return;
    }
    job->attempt--;
    job_queue_after(job, wait);
    unsaved_add_timer(job->timer);
}

static nanos usual_backoff(const struct job *job)
{
    nanos wait = job_terms_of(job)->backoff;
    for (uint64_t i = 1; i < job->attempt && wait > 0 && wait < LONGEST_BACKOFF; i++)
        wait = nanos_min(wait * 2, LONGEST_BACKOFF);
    return wait;
}

static nanos wait_before_retry(const struct job *job, nanos after)
{
    const nanos wait = after == USUAL_BACKOFF ? usual_backoff(job) : after;
    const nanos jitter = job_terms_of(job)->retry_jitter;
    if (jitter == 0)
        return wait;
    return nanos_add(wait, (nanos)(space_draw_random(job->queue->space) % (uint64_t)jitter));
}

static bool may_be_retried(const struct job *job, enum run_outcome outcome)
{
    const uint64_t attempts = job_terms_of(job)->attempts;
    return outcome != RUN_OK && outcome != RUN_FAILED && outcome != RUN_ABORTED &&
           (attempts == 0 || job->attempt < attempts);
}

static void close_job(struct job *job, bool ok)
{
    struct timer *timer = job->timer;
    if (!ok)
        space_emit(timer_space(timer), EVENT_FAILED, timer);
    const bool was_exhausted = timer->exhausted;
    schedule_rest(timer);
    if (timer->exhausted && !was_exhausted)
        space_emit(timer_space(timer), EVENT_EXPIRED, timer);
    job_enter(job, !ok && timer->exhausted ? JOB_FAILED : JOB_NONE, 0);
    if (ok && timer->exhausted)
        retire_finish(timer);
    else
        heaps_enqueue(timer);
}

/* Runs belong to the name, so a withdrawn job's counts for the timer that has it now, if that has a
 * queue. */
static struct job *heir_to_run(struct job *job)
{
    struct timer *successor = job->timer->withdrawn ? successor_of(job->timer) : NULL;
    return successor && timer_policy(successor) ? alloc_job(successor) : job;
}

static bool needs_report(const struct timer *heir, enum run_outcome outcome)
{
    return outcome != RUN_OK && outcome != RUN_ABORTED && !heir->withdrawn &&
           timer_policy(heir)->key.failure_queue;
}

bool attempt_end(struct job *job, const struct verdict *verdict, struct fault *fault)
{
    struct timer *timer = job->timer;
    struct space *space = timer_space(timer);
    const struct run run = {
        .outcome = job->is_aborted ? RUN_ABORTED : verdict->outcome,
        .started = job->since,
        .ended = core_now(space->core, KERNEL_REALTIME),
        .result = verdict->result,
        .id = timer_id(timer),
        .seq = job->firing.seq,
        .attempt = job->attempt,
        .due = job->firing.due,
    };
    const bool is_retried = may_be_retried(job, run.outcome);
    struct job *heir = heir_to_run(job);
    struct timer *report = NULL;
    if (!is_retried && needs_report(heir->timer, run.outcome)) {
        report = report_prepare(heir->timer, &run, fault);
        if (!report)
            return false;
    }

    /* The progress goes first, to leave its room to the result. */
    quota_free_copy(&space->quota, &job->progress);
    /* A run that nobody keeps stays with the withdrawn timer until its event has been sent. */
    struct job *holder = history_takes_others_runs(heir) ? heir : job;
    history_add(holder, run);
    history_count(heir, &run);
    unsaved_add_timer(heir->timer);
    space_emit(space, EVENT_ENDED, timer)->ending = (struct ending){
        .run = holder->history.last,
        .is_final = !is_retried || timer->withdrawn,
        .is_unanswered = job->is_aborted && (verdict->outcome == RUN_LEASE_EXPIRED ||
                                             verdict->outcome == RUN_WORKER_LOST),
    };
    if (timer->withdrawn)
        end_withdrawn(job);
    else if (is_retried)
        job_queue_after(job, wait_before_retry(job, verdict->after));
    else
        close_job(job, run.outcome == RUN_OK);
    if (report)
        report_send(report, heir->timer);
    return true;
}

void attempt_abort(struct job *job)
{
    if (job->state == JOB_ASSIGNED) {
        job_revoke(job, REVOKED_ABORTED);
        job->is_aborted = true;
        unsaved_add_timer(job->timer);
        return;
    }
    /* The run stands for the attempt that would have come next. */
    job->attempt++;
    job->since = core_now(job->queue->space->core, KERNEL_REALTIME);
    attempt_end(job, &(struct verdict){.outcome = RUN_ABORTED}, NULL);
}

static void disown(struct job *job)
{
    if (job->worker)
        worker_take_back_job(job->worker, job);
}

static void end_unanswered(struct job *job, enum run_outcome outcome)
{
    struct fault unused;
    if (attempt_end(job, &(struct verdict){.outcome = outcome, .after = USUAL_BACKOFF}, &unused))
        return;
    disown(job);
    job_move_deadline(job, NEXT_TRY);
}

/* Nobody knows how an inherited attempt went. It is made again as if it had never been, unless the
 * timer's user has asked to hear of failures. */
static bool counts_as_lost(const struct job *job)
{
    return job->is_aborted || timer_policy(job->timer)->key.failure_queue;
}

void attempt_reach_deadline(struct job *job)
{
    if (job->state == JOB_BACKOFF) {
        job_enter(job, JOB_READY, 0);
    } else if (!job->is_inherited) {
        job_revoke(job, REVOKED_LEASE_EXPIRED);
        if (job->worker)
            worker_set_silent(job_holder(job), true);
        end_unanswered(job, RUN_LEASE_EXPIRED);
    } else if (counts_as_lost(job)) {
        end_unanswered(job, RUN_WORKER_LOST);
    } else {
        attempt_undo(job, 0);
    }
}

void attempt_lose_worker(struct job *job)
{
    if (job_holder(job)->keeps_leases)
        disown(job);
    else
        end_unanswered(job, RUN_WORKER_LOST);
}
