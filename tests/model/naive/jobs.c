#include <stddef.h>

#include "tests/model/naive/parts.h"

/* The timer, withdrawn or not, whose job under this name a worker holds; or NULL. */
static struct naive_timer *holder(struct naive *naive, int name)
{
    if (naive->withdrawn[name].id)
        return &naive->withdrawn[name];
    return naive->timers[name].job.is_assigned ? &naive->timers[name] : NULL;
}

static int name_of_job(struct naive *naive, int64_t number)
{
    for (int name = 0; name < NAMES; name++)
        if (holder(naive, name) && holder(naive, name)->job.number == number)
            return name;
    return NONE;
}

static bool is_assignable(struct naive *naive, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    return timer->job.is_open && !holder(naive, name) && !is_stopped(timer) &&
           timer->job.not_before <= naive->clocks[MONOTONIC].now;
}

bool assign(struct naive *naive, int name, int connection)
{
    if (!is_assignable(naive, name) || naive->congested[connection])
        return false;
    struct naive_timer *timer = &naive->timers[name];
    const int64_t queue = timer->params.queue;
    int held = 0;
    for (int other = 0; other < NAMES; other++) {
        const struct naive_timer *busy = holder(naive, other);
        const struct naive_timer *rival = &naive->timers[other];
        held += busy && busy->params.queue == queue && busy->job.worker == connection;
        if (is_assignable(naive, other) && rival->params.queue == queue &&
            rival->job.age < timer->job.age && !rival->job.may_be_unnoticed)
            return false;
    }
    if (held >= naive->prefetch[connection][queue])
        return false;

    timer->job = (struct naive_job){
        .is_open = true,
        .is_assigned = true,
        .worker = connection,
        .age = timer->job.age,
        .attempt = timer->job.attempt + 1,
        .number = naive->next_job,
        .started = naive->machine.wall,
        .lease_end = naive->clocks[MONOTONIC].now + timer->params.lease,
    };
    tell(naive, name, ASSIGNED);
    naive->news[name].seq = timer->seq_of_job;
    naive->news[name].attempt = timer->job.attempt;
    naive->news[name].worker = connection;
    return true;
}

/* False if the job was a withdrawn one, of which nothing then remains. */
static bool unassign(struct naive *naive, int name)
{
    const bool was_withdrawn = naive->withdrawn[name].id;
    naive->withdrawn[name] = (struct naive_timer){0};
    naive->timers[name].job.is_assigned = false;
    return !was_withdrawn;
}

static int64_t backoff_of(const struct naive_timer *timer)
{
    int64_t wait = timer->params.backoff;
    for (int64_t attempt = 1; attempt < timer->job.attempt; attempt++)
        wait = least(2 * wait, 60 * MINUTES);
    return wait;
}

static void end_attempt(struct naive *naive, int name, int outcome, int64_t after, int64_t result)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!unassign(naive, name))
        return;
    timer->last_run.outcome = outcome;
    timer->last_run.started = timer->job.started;
    timer->last_run.ended = naive->machine.wall;
    timer->last_run.result = result;
    if (outcome != ACKED && timer->job.attempt != timer->params.attempts) {
        const int64_t wait = after == NONE ? backoff_of(timer) : after;
        timer->job.not_before = wait > 0 ? naive->clocks[MONOTONIC].now + wait : 0;
        timer->job.may_be_unnoticed = wait > 0;
        return;
    }
    timer->job = (struct naive_job){0};
    if (outcome != ACKED)
        tell(naive, name, GAVE_UP);
    if (!timer->spent)
        reschedule(naive, name);
    else if (outcome == ACKED)
        finish(naive, name);
    else
        timer->failed = true;
}

enum answer naive_report(struct naive *naive, int64_t job, int outcome, int64_t after,
                         int64_t result)
{
    const int name = name_of_job(naive, job);
    if (name != NONE)
        end_attempt(naive, name, outcome, after, result);
    return name == NONE ? NO_CHANGE : OK;
}

enum answer naive_release(struct naive *naive, int64_t job)
{
    const int name = name_of_job(naive, job);
    if (name != NONE && unassign(naive, name))
        naive->timers[name].job.attempt--;
    return name == NONE ? NO_CHANGE : OK;
}

enum answer naive_touch(struct naive *naive, int64_t job)
{
    const int name = name_of_job(naive, job);
    if (name == NONE)
        return NO_CHANGE;
    struct naive_timer *timer = holder(naive, name);
    timer->job.lease_end = naive->clocks[MONOTONIC].now + timer->params.lease;
    return OK;
}

bool end_lease(struct naive *naive, int name)
{
    const struct naive_timer *timer = holder(naive, name);
    if (!timer || timer->job.lease_end > naive->clocks[MONOTONIC].now)
        return false;
    if (timer->job.worker == NONE)
        naive_release(naive, timer->job.number);
    else
        end_attempt(naive, name, LEASE_RAN_OUT, NONE, NONE);
    return true;
}

bool lose_worker(struct naive *naive, int name)
{
    const struct naive_timer *timer = holder(naive, name);
    if (!timer || !is_closed(timer->job.worker))
        return false;
    end_attempt(naive, name, WORKER_LOST, NONE, NONE);
    return true;
}
