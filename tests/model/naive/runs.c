/* The end of an attempt or a job: its run or its skip, the retry, and what comes next. */
#include <string.h>

#include "tests/model/naive/parts.h"

void tell_worker(struct naive *naive, int name, const struct naive_timer *holder, int reason)
{
    const struct naive_job *job = &holder->job;
    if (!job->is_assigned || job->is_aborted || job->worker == NONE || is_closed(job->worker))
        return;
    tell(naive, name, REVOKED);
    naive->news[name].id = holder->id;
    naive->news[name].worker = job->worker;
    naive->news[name].reason = reason;
}

void put_back(const struct naive *naive, struct naive_timer *timer, int64_t wait)
{
    timer->job.is_assigned = false;
    timer->job.not_before = wait > 0 ? naive->clocks[MONOTONIC].now + wait : 0;
    timer->job.may_be_unnoticed = wait > 0;
}

void trim_history(struct naive_timer *timer)
{
    if (timer->params.queue == NONE)
        timer->history = (struct naive_history){0};
    for (int64_t i = most(1, timer->params.history); i <= MOST_RUNS; i++) {
        timer->history.runs[i] = (struct run_facts){0};
        timer->history.skips[i] = (struct skip_facts){0};
    }
}

/* Runs and skips belong to the name, whichever timer has it by now. */
static struct naive_timer *heir_of(struct naive *naive, int name, struct naive_timer *holder)
{
    struct naive_timer *timer = &naive->timers[name];
    return timer->id && timer->params.queue != NONE ? timer : holder;
}

static void keep_run(struct naive_timer *timer, struct run_facts run, bool is_final)
{
    struct naive_history *history = &timer->history;
    if (run.id == timer->id || timer->params.history > 0) {
        memmove(history->runs + 1, history->runs, sizeof history->runs - sizeof run);
        history->runs[0] = run;
        history->was_given_up = run.id == timer->id && is_final && run.outcome != ACKED;
    }
    history->is_unstarted = false;
    history->failures = run.outcome == ACKED ? 0 : history->failures + 1;
    if (run.outcome == ACKED) {
        history->last_ok = run.ended;
        history->ok_seconds = (most(0, run.ended - run.started) + BILLION - 1) / BILLION;
    }
    trim_history(timer);
}

static int64_t wait_before_retry(const struct naive *naive, int name, int64_t after)
{
    const struct naive_timer *timer = &naive->timers[name];
    int64_t wait = timer->params.backoff;
    for (int64_t attempt = 1; attempt < timer->job.attempt; attempt++)
        wait = least(2 * wait, 60 * MINUTES);
    if (after != NONE)
        wait = after;
    return most(wait, least(naive->next_waits[name], wait + timer->params.retry_jitter - 1));
}

enum fate {
    SUCCEEDED,
    GIVEN_UP,
    NOT_RUN
};

static void close_job(struct naive *naive, int name, struct naive_timer *timer, enum fate fate)
{
    const int64_t cause = fate == SUCCEEDED ? timer->job.seq : 0;
    const bool was_spent = is_spent(timer);
    if (timer->is_discarded) {
        *timer = (struct naive_timer){0};
        tell_followers(naive, name, cause, 1, false);
        return;
    }
    timer->job = (struct naive_job){.age = timer->job.age,
                                    .seq = timer->job.seq,
                                    .count = timer->job.count,
                                    .due = timer->job.due};
    if (fate == GIVEN_UP)
        tell(naive, name, GAVE_UP);
    begin_rest(naive, timer);
    if (is_spent(timer) && (!was_spent || fate == NOT_RUN))
        tell(naive, name, EXPIRED);
    tell_followers(naive, name, cause, 1, is_spent(timer));
    if (!is_spent(timer)) {
        skip_stale_behind_job(naive, name);
        reschedule(naive, name);
    } else if (fate == GIVEN_UP) {
        timer->failed = true;
    } else {
        finish(naive, name);
    }
}

void skip_job(struct naive *naive, int name, struct naive_timer *holder, int reason)
{
    struct naive_timer *heir = heir_of(naive, name, holder);
    const struct naive_job *job = &holder->job;
    record_skip(naive, name, heir->params.history > 0 ? heir : holder,
                (struct skip_facts){reason, holder->id, job->seq, job->count, job->due});
    if (reason == NOT_STARTED || reason == DECLINED)
        heir->history.is_unstarted = reason == NOT_STARTED;
    close_job(naive, name, holder, NOT_RUN);
}

void end_attempt(struct naive *naive, int name, struct naive_timer *holder, int outcome,
                 int64_t after, int64_t result)
{
    struct naive_timer *heir = heir_of(naive, name, holder);
    struct naive_job *job = &holder->job;
    if (job->is_aborted)
        outcome = ABORTED;
    const bool has_attempts_left = outcome == INTERRUPTED || holder->params.attempts == 0 ||
                                   job->attempt < holder->params.attempts;
    const bool is_final = outcome == ACKED || outcome == REFUSED || outcome == ABORTED ||
                          holder->is_discarded || !has_attempts_left;
    if (is_final && outcome != ABORTED)
        report_ending(naive, name, holder, heir, outcome);
    keep_run(heir,
             (struct run_facts){outcome, job->started, naive->machine.wall, result, holder->id,
                                job->seq, job->attempt, job->count, job->due},
             is_final);
    tell(naive, name, RUN_ENDED);
    naive->news[name].id = holder->id;
    naive->news[name].outcome = outcome;
    naive->news[name].is_final = is_final;

    job->has_begun = true;
    if (is_final) {
        close_job(naive, name, holder, outcome == ACKED ? SUCCEEDED : GIVEN_UP);
    } else if (outcome == INTERRUPTED) {
        job->attempt--;
        put_back(naive, holder, 0);
    } else {
        put_back(naive, holder, wait_before_retry(naive, name, after));
    }
}
