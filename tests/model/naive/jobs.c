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

bool is_ready(const struct naive *naive, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    return timer->job.is_open && !timer->job.is_assigned && !naive->withdrawn[name].id &&
           !is_stopped(timer) && timer->job.not_before <= naive->clocks[MONOTONIC].now;
}

int hold_of(const struct naive *naive, const struct naive_timer *timer)
{
    const struct naive_queue *queue = &naive->queues[timer->params.queue];
    int assigned = 0;
    int with_key = 0;
    for (int i = 0; i < 2 * NAMES; i++) {
        const struct naive_timer *other =
            i < NAMES ? &naive->timers[i] : &naive->withdrawn[i - NAMES];
        const bool counts = other->job.is_assigned && other->params.queue == timer->params.queue;
        assigned += counts;
        with_key += counts && other->job.key != NONE && other->job.key == timer->params.key;
    }
    if (queue->paused)
        return BY_PAUSE;
    if (queue->concurrency > 0 && assigned >= queue->concurrency)
        return BY_CONCURRENCY;
    return queue->key_concurrency > 0 && with_key >= queue->key_concurrency ? BY_KEY : 0;
}

static bool is_assignable(const struct naive *naive, int name)
{
    return is_ready(naive, name) && !hold_of(naive, &naive->timers[name]);
}

/* Any key may have its turn: the books check that they take turns. */
static bool goes_first(const struct naive_timer *rival, const struct naive_timer *timer)
{
    if (rival->params.priority != timer->params.priority)
        return rival->params.priority < timer->params.priority;
    return rival->params.key == timer->params.key && rival->job.age < timer->job.age &&
           !rival->job.is_reopened && !timer->job.is_reopened;
}

bool has_grace(const struct naive_timer *timer)
{
    return timer->params.missed == SKIP && timer->job.is_open && !timer->job.has_begun;
}

bool end_grace(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!has_grace(timer) || timer->job.is_assigned || timer->job.grace_left > 0)
        return false;
    const int64_t ended = naive->clocks[BOOTTIME].now + timer->job.grace_left;
    const bool was_down = ended > naive->stopped_at[BOOTTIME] && ended <= naive->started_at;
    skip_job(naive, name, timer,
             was_down                    ? LATE
             : naive->withdrawn[name].id ? BEHIND_JOB
                                         : NOT_STARTED);
    return true;
}

bool end_queue_pause(struct naive *naive, int queue)
{
    if (queue >= QUEUES || !naive->queues[queue].paused ||
        naive->queues[queue].resumes_at > naive->clocks[BOOTTIME].now)
        return false;
    naive->queues[queue].paused = false;
    return true;
}

void start_lease(const struct naive *naive, struct naive_timer *timer)
{
    timer->job.lease_end =
        naive->clocks[MONOTONIC].now +
        least(timer->params.lease, timer->job.awaits_touch ? 4 * BILLION : FOREVER);
}

static void begin_attempt(struct naive *naive, int name, struct naive_timer *timer)
{
    timer->job.has_begun = true;
    timer->job.started = naive->machine.wall;
    tell(naive, name, RUN_BEGAN);
    naive->news[name].id = timer->id;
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
            goes_first(rival, timer) && !rival->job.may_be_unnoticed)
            return false;
    }
    if (held >= naive->prefetch[connection][queue] ||
        (has_grace(timer) && timer->job.grace_left <= 0))
        return false;
    if (take_in_due(naive, name))
        return true;

    struct naive_job *job = &timer->job;
    job->is_assigned = true;
    job->awaits_touch = naive->confirms[connection][queue];
    job->has_slot = false;
    job->is_aborted = job->is_confirmed = job->is_inherited = job->may_be_unnoticed = false;
    job->worker = connection;
    job->attempt++;
    job->number = naive->next_job;
    job->key = timer->params.key;
    job->started = naive->machine.wall;
    job->not_before = 0;
    job->progress = NONE;
    start_lease(naive, timer);
    tell(naive, name, ASSIGNED);
    if (!job->awaits_touch)
        begin_attempt(naive, name, timer);
    naive->news[name].seq = job->seq;
    naive->news[name].attempt = job->attempt;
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

enum answer naive_decline(struct naive *naive, int64_t job)
{
    const int name = name_of_job(naive, job);
    if (name == NONE || holder(naive, name)->job.is_aborted)
        return naive_release(naive, job, 0);
    skip_job(naive, name, holder(naive, name), DECLINED);
    return OK;
}

static void renew(struct naive *naive, int name, struct naive_timer *timer)
{
    if (timer->job.awaits_touch)
        begin_attempt(naive, name, timer);
    timer->job.is_confirmed |= timer->job.awaits_touch;
    const struct naive_queue *queue = &naive->queues[timer->params.queue];
    timer->job.has_slot |=
        timer->job.is_confirmed &&
        (queue->concurrency > 0 || (queue->key_concurrency > 0 && timer->job.key != NONE));
    timer->job.awaits_touch = timer->job.is_inherited = false;
    start_lease(naive, timer);
}

enum answer naive_touch(struct naive *naive, int connection, int64_t job, int64_t progress)
{
    const int name = name_of_job(naive, job);
    if (name == NONE)
        return NO_CHANGE;
    struct naive_timer *timer = holder(naive, name);
    if (!timer->job.is_aborted) {
        renew(naive, name, timer);
    } else if (timer->job.worker != connection) {
        tell(naive, name, REVOKED);
        naive->news[name].id = timer->id;
        naive->news[name].worker = connection;
        naive->news[name].reason = FOR_ABORT;
    }
    if (timer->job.worker == NONE && naive->has_confirmed[connection])
        timer->job.worker = connection;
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
    const struct run_facts *last = &timer->history.runs[0];
    if (timer->failed || (timer->history.was_given_up && !timer->job.is_open && !timer->done)) {
        timer->job = (struct naive_job){.is_open = true,
                                        .has_begun = true,
                                        .is_reopened = true,
                                        .age = timer->job.age,
                                        .seq = timer->job.seq,
                                        .count = timer->job.count,
                                        .due = timer->job.due};
        if (!timer->failed) {
            timer->job.seq = last->seq;
            timer->job.count = last->count;
            timer->job.due = last->due;
        }
        timer->failed = timer->history.was_given_up = false;
        await_job(timer);
    } else if (timer->job.not_before <= naive->clocks[MONOTONIC].now) {
        return timer->id ? NO_CHANGE : NOT_FOUND;
    }
    put_back(naive, timer, 0);
    tell(naive, name, UPDATED);
    return OK;
}

static bool never_began(const struct naive_job *job)
{
    return job->awaits_touch && !job->is_aborted;
}

bool end_lease(struct naive *naive, int name)
{
    struct naive_timer *timer = holder(naive, name);
    if (!timer || timer->job.lease_end > naive->clocks[MONOTONIC].now)
        return false;
    const struct naive_job *job = &timer->job;
    tell_worker(naive, name, timer, FOR_LEASE);
    if (job->worker != NONE)
        naive->silent[job->worker] = true;
    const bool is_lost = job->is_confirmed || timer->params.failure_queue != NONE;
    if (never_began(job))
        naive_release(naive, job->number, 0);
    else
        end_attempt(naive, name, timer,
                    !job->is_inherited ? LEASE_RAN_OUT
                    : is_lost          ? WORKER_LOST
                                       : INTERRUPTED,
                    NONE, NONE);
    return true;
}

bool lose_worker(struct naive *naive, int name)
{
    struct naive_timer *timer = holder(naive, name);
    if (!timer || !is_closed(timer->job.worker))
        return false;
    if (never_began(&timer->job))
        naive_release(naive, timer->job.number, 0);
    else
        end_attempt(naive, name, timer, WORKER_LOST, NONE, NONE);
    return true;
}
