/* The end of an attempt: its run, the retry, and the report of a job that is given up. */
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
    for (int64_t i = most(1, timer->params.history); i < MOST_RUNS; i++)
        timer->history.runs[i] = (struct run_facts){0};
}

static void keep_run(struct naive_timer *timer, struct run_facts run)
{
    struct naive_history *history = &timer->history;
    if (run.id == timer->id || timer->params.history > 0) {
        memmove(history->runs + 1, history->runs, sizeof history->runs - sizeof run);
        history->runs[0] = run;
    }
    history->failures = run.outcome == ACKED ? 0 : history->failures + 1;
    if (run.outcome == ACKED)
        history->last_ok = run.ended;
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

static void close_job(struct naive *naive, int name, bool is_ok)
{
    struct naive_timer *timer = &naive->timers[name];
    const bool was_spent = timer->spent;
    timer->job = (struct naive_job){.age = timer->job.age};
    if (!is_ok)
        tell(naive, name, GAVE_UP);
    begin_rest(naive, timer);
    if (timer->spent && !was_spent)
        tell(naive, name, EXPIRED);
    if (!timer->spent)
        reschedule(naive, name);
    else if (is_ok)
        finish(naive, name);
    else
        timer->failed = true;
}

static void report(struct naive *naive, int name, int64_t seq)
{
    const struct naive_timer *failed = &naive->timers[name];
    struct naive_timer report = {.id = naive->next_id, .params = no_params, .owner = failed->owner};
    report.params.after = 0;
    report.params.clock = BOOTTIME;
    report.params.lifetime = failed->params.lifetime;
    report.params.payload = report_payload(seq, failed->history.failures);
    report.params.queue = failed->params.failure_queue;
    report.params.lease = 30 * BILLION;
    report.params.backoff = BILLION;
    report.params.attempts = 25;
    aim_first(naive, &report);
    install(naive, name + REPORTS, report);
}

void end_attempt(struct naive *naive, int name, struct naive_timer *holder, int outcome,
                 int64_t after, int64_t result)
{
    struct naive_timer *timer = &naive->timers[name];
    const struct naive_job job = holder->job;
    const int64_t seq = holder->seq_of_job;
    if (job.is_aborted)
        outcome = ABORTED;
    const bool is_retried = outcome != ACKED && outcome != REFUSED && outcome != ABORTED &&
                            (holder->params.attempts == 0 || job.attempt < holder->params.attempts);
    /* Runs belong to the name, whichever timer has it by now. */
    if (timer->id)
        keep_run(timer, (struct run_facts){outcome, job.started, naive->machine.wall, result,
                                           holder->id, holder->seq_of_job, job.attempt});
    tell(naive, name, RUN_ENDED);
    naive->news[name].id = holder->id;
    naive->news[name].outcome = outcome;
    naive->news[name].is_final = !is_retried || holder != timer;

    if (holder != timer)
        *holder = (struct naive_timer){0};
    else if (is_retried)
        put_back(naive, timer, wait_before_retry(naive, name, after));
    else
        close_job(naive, name, outcome == ACKED);
    if (!is_retried && outcome != ACKED && outcome != ABORTED && timer->id &&
        timer->params.failure_queue != NONE)
        report(naive, name, seq);
}
