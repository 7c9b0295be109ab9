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

static bool is_passed_over(const struct naive *naive, int connection, int64_t queue)
{
    for (int owner = 0; owner < OWNERS && naive->silent[connection]; owner++)
        if (naive->prefetch[owner][queue] > 0 && !naive->silent[owner])
            return true;
    return naive->congested[connection];
}

bool assign(struct naive *naive, int name, int connection)
{
    struct naive_timer *timer = &naive->timers[name];
    const int64_t queue = timer->params.queue;
    if (!is_assignable(naive, name) || is_passed_over(naive, connection, queue))
        return false;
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
        .progress = NONE,
    };
    tell(naive, name, ASSIGNED);
    tell(naive, name, RUN_BEGAN);
    naive->news[name].seq = timer->seq_of_job;
    naive->news[name].attempt = timer->job.attempt;
    naive->news[name].worker = connection;
    return true;
}

enum answer naive_report(struct naive *naive, int64_t job, int outcome, int64_t after,
                         int64_t result)
{
    const int name = name_of_job(naive, job);
    if (name != NONE)
        end_attempt(naive, name, holder(naive, name), outcome, after, result);
    return name == NONE ? NO_CHANGE : OK;
}

enum answer naive_release(struct naive *naive, int64_t job, int64_t after)
{
    const int name = name_of_job(naive, job);
    if (name == NONE)
        return NO_CHANGE;
    struct naive_timer *timer = holder(naive, name);
    if (timer->job.is_aborted) {
        end_attempt(naive, name, timer, ABORTED, NONE, NONE);
    } else if (timer == &naive->withdrawn[name]) {
        *timer = (struct naive_timer){0};
    } else {
        timer->job.attempt--;
        put_back(naive, timer, after);
    }
    return OK;
}

enum answer naive_touch(struct naive *naive, int64_t job, int64_t progress)
{
    const int name = name_of_job(naive, job);
    if (name == NONE)
        return NO_CHANGE;
    struct naive_timer *timer = holder(naive, name);
    if (!timer->job.is_aborted)
        timer->job.lease_end = naive->clocks[MONOTONIC].now + timer->params.lease;
    if (progress != NONE) {
        timer->job.progress = progress;
        tell(naive, name, PROGRESSED);
        naive->news[name].id = timer->id;
    }
    return OK;
}

enum answer naive_abort(struct naive *naive, int name)
{
    struct naive_timer *timer = holder(naive, name);
    if (timer) {
        tell_worker(naive, name, timer, FOR_ABORT);
        timer->job.is_aborted = true;
        return OK;
    }
    timer = &naive->timers[name];
    if (!timer->job.is_open)
        return timer->id ? NO_CHANGE : NOT_FOUND;
    timer->job.attempt++;
    timer->job.started = naive->machine.wall;
    end_attempt(naive, name, timer, ABORTED, NONE, NONE);
    return OK;
}

enum answer naive_retry(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!timer->failed && timer->job.not_before <= naive->clocks[MONOTONIC].now)
        return timer->id ? NO_CHANGE : NOT_FOUND;
    timer->failed = false;
    timer->job.is_open = true;
    put_back(naive, timer, 0);
    tell(naive, name, UPDATED);
    return OK;
}

bool end_lease(struct naive *naive, int name)
{
    struct naive_timer *timer = holder(naive, name);
    if (!timer || timer->job.lease_end > naive->clocks[MONOTONIC].now)
        return false;
    if (timer->job.worker != NONE) {
        tell_worker(naive, name, timer, FOR_LEASE);
        naive->silent[timer->job.worker] = true;
        end_attempt(naive, name, timer, LEASE_RAN_OUT, NONE, NONE);
    } else if (timer->params.failure_queue != NONE) {
        end_attempt(naive, name, timer, WORKER_LOST, NONE, NONE);
    } else {
        naive_release(naive, timer->job.number, 0);
    }
    return true;
}

bool lose_worker(struct naive *naive, int name)
{
    struct naive_timer *timer = holder(naive, name);
    if (!timer || !is_closed(timer->job.worker))
        return false;
    end_attempt(naive, name, timer, WORKER_LOST, NONE, NONE);
    return true;
}
