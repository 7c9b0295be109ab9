#include "daemon/core/lifecycle/attempt.h"

#include "daemon/core/lifecycle/close.h"
#include "daemon/core/lifecycle/drop.h"
#include "daemon/core/lifecycle/report.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/withdrawn.h"

#define LONGEST_BACKOFF HOUR

/* How soon a lost attempt is ended after all, if there was no memory for its failure report. */
#define NEXT_TRY SECOND

/* From now on its timer's next job may overlap it. */
static void mark_begun(struct job *job)
{
    job->has_begun = true;
    if (job_terms_of(job)->overlap > 1 && !job->timer->withdrawn && heaps_may_fire(job->timer)) {
        drop_stale_behind_job(job->timer);
        heaps_enqueue(job->timer);
    }
}

void attempt_begin(struct job *job)
{
    space_emit(job_space(job), EVENT_STARTED, job->timer);
    mark_begun(job);
}

void attempt_undo(struct job *job, nanos wait)
{
    if (timer_is_discarded(job->timer)) {
        close_withdrawn(job);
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
    return nanos_add(wait, (nanos)(space_draw_random(job_space(job)) % (uint64_t)jitter));
}

static bool may_be_retried(const struct job *job, enum run_outcome outcome)
{
    const uint64_t attempts = job_terms_of(job)->attempts;
    if (outcome == RUN_OK || outcome == RUN_FAILED || outcome == RUN_ABORTED ||
        timer_is_discarded(job->timer))
        return false;
    return outcome == RUN_INTERRUPTED || attempts == 0 || job->attempt < attempts;
}

static struct run run_of(const struct job *job, const struct verdict *verdict)
{
    const nanos now = core_now(job_space(job)->core, KERNEL_REALTIME);
    const bool is_too_large = verdict->result.length > LIMIT_RESULT_BYTES;
    return (struct run){
        .outcome = job->is_aborted ? RUN_ABORTED : verdict->outcome,
        .result_dropped = is_too_large,
        .started = job->since,
        .ended =
            verdict->ran_for > 0 ? nanos_min(now, nanos_add(job->since, verdict->ran_for)) : now,
        .result = is_too_large ? (struct text){0} : verdict->result,
        .id = timer_id(job->timer),
        .seq = job->firing.seq,
        .attempt = job->attempt,
        .due = job->firing.due,
        .count = job->firing.count,
        .host = job->host,
    };
}

static void count_run(struct queue_counts *counts, const struct run *run, bool is_final)
{
    const bool ok = run->outcome == RUN_OK;
    counts->succeeded += ok;
    counts->attempts_failed += !ok;
    counts->given_up += !ok && is_final;
    counts->run_sum = nanos_add(counts->run_sum, nanos_max(0, run->ended - run->started));
}

bool attempt_end(struct job *job, const struct verdict *verdict, struct fault *fault)
{
    struct timer *timer = job->timer;
    struct space *space = timer_space(timer);
    const struct run run = run_of(job, verdict);
    const bool is_final = !may_be_retried(job, run.outcome);
    struct timer *heir = close_heir_of(job);
    struct owner *owner = timer_annex(heir)->owner;
    struct timer *report = NULL;
    if (is_final && !report_prepare_ending(timer, heir, &run, &report, fault))
        return false;

    /* The progress goes first, to leave its room to the result. */
    quota_free_copy(&space->quota, &job->progress);
    /* A run that nobody keeps stays with the withdrawn timer until its event has been sent. */
    const bool is_own = !timer_is_discarded(timer);
    struct job *holder =
        is_own || history_takes_others_runs(timer_job(heir)) ? timer_job(heir) : job;
    history_add(holder, run);
    holder->history.was_given_up = is_own && is_final && run.outcome != RUN_OK;
    history_count(timer_job(heir), &run);
    count_run(&job_queue(job)->counts, &run, is_final);
    unsaved_add_timer(heir);
    space_emit(space, EVENT_ENDED, timer)->ending = (struct ending){
        .run = holder->history.last,
        .is_final = is_final,
        .is_unanswered = job->is_aborted && (verdict->outcome == RUN_LEASE_EXPIRED ||
                                             verdict->outcome == RUN_WORKER_LOST),
    };
    /* A worker that confirms may have answered with no touch. */
    if (!is_final && !job->has_begun)
        mark_begun(job);
    if (is_final) {
        close_after_run(job, run.outcome == RUN_OK);
    } else if (run.outcome == RUN_INTERRUPTED) {
        attempt_undo(job, 0);
    } else {
        job_queue_after(job, wait_before_retry(job, verdict->after));
        unsaved_add_timer(timer);
    }
    if (heir != timer)
        watch_arm(heir);
    if (report && heir->is_gone)
        heir->has_heir = true;
    if (report)
        report_send(report, owner);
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
    job->since = core_now(job_space(job)->core, KERNEL_REALTIME);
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

/* Nobody knows how an inherited attempt went. Unless its worker confirmed that it began, or the
 * timer's user has asked to hear of failures, it is made again. */
static bool counts_as_lost(const struct job *job)
{
    return job->is_aborted || job->is_confirmed || timer_policy(job->timer)->key.failure_queue;
}

static bool never_began(const struct job *job)
{
    return job->awaits_touch && !job->is_aborted;
}

void attempt_reach_deadline(struct job *job)
{
    if (job->state == JOB_BACKOFF) {
        job_enter(job, JOB_READY, 0);
        return;
    }
    job_revoke(job, REVOKED_LEASE_EXPIRED);
    if (job->worker)
        worker_set_silent(job_holder(job), true);
    if (never_began(job))
        attempt_undo(job, 0);
    else if (!job->is_inherited)
        end_unanswered(job, RUN_LEASE_EXPIRED);
    else
        end_unanswered(job, counts_as_lost(job) ? RUN_WORKER_LOST : RUN_INTERRUPTED);
}

void attempt_lose_worker(struct job *job)
{
    if (never_began(job))
        attempt_undo(job, 0);
    else if (job_holder(job)->keeps_leases)
        disown(job);
    else
        end_unanswered(job, RUN_WORKER_LOST);
}
