#include <string.h>

#include "tests/model/naive/parts.h"

static bool shows_kept(const struct naive_timer *timer)
{
    return timer->kept_count > 0 && (!owes_skip(timer) || timer->exhausted);
}

static int64_t remaining_of(const struct naive *naive, const struct naive_timer *timer)
{
    if (is_spent(timer))
        return 0;
    const int64_t due = shows_kept(timer)                             ? timer->kept->due
                        : timer->put_off_to && timer->kept_count == 0 ? timer->put_off_to
                                                                      : as_shown(naive, timer).due;
    return due == FOREVER ? FOREVER : most(0, due - now_of(naive, timer));
}

int64_t elapsed_of(const struct naive *naive, const struct naive_timer *timer)
{
    const struct naive_timer shown = as_shown(naive, timer);
    if (shows_kept(timer) || timer->exhausted || shown.due == FOREVER)
        return 0;
    /* The wait that is shown moves with a timer that is put off. */
    const int64_t delay =
        timer->put_off_to && timer->kept_count == 0 ? timer->put_off_to - timer->due : 0;
    return most(0, now_of(naive, timer) - shown.since - delay);
}

static struct timer_facts timer_facts(const struct naive *naive, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    const struct params *params = &timer->params;
    const struct naive_job *job = &timer->job;
    const int64_t deadline = job->is_assigned ? job->lease_end : job->not_before;
    return (struct timer_facts){
        .id = timer->id,
        .state = state_of(timer),
        .paused = timer->paused,
        .group_paused = timer->group_paused,
        .clock = params->clock,
        .lifetime = params->lifetime,
        .first = most(most(0, params->boot), most(params->after, params->at)),
        .every = params->every,
        .payload = params->payload,
        .remaining = remaining_of(naive, timer),
        .elapsed = elapsed_of(naive, timer),
        .seq = timer->seq,
        .skipped = timer->skipped,
        .attempt = job->attempt,
        .job = job->is_assigned ? job->number : 0,
        .job_wait = job->is_open ? most(0, deadline - naive->clocks[MONOTONIC].now) : 0,
        .progress = job->is_assigned ? job->progress : NONE,
        .failures = timer->history.failures,
        .last_ok = timer->history.last_ok,
        .kept = timer->kept_count,
        .open_for = job->open_for,
        .overdue = is_overdue(naive, name),
        .not_started = timer->history.is_unstarted,
        .held_by = is_ready(naive, name) ? hold_of(naive, timer) : 0,
    };
}

static void count_in_queue(const struct naive_timer *timer, struct facts *facts)
{
    if (!timer->id || timer->params.queue == NONE)
        return;
    struct queue_facts *queue = &facts->queues[timer->params.queue];
    queue->exists = true;
    queue->waiting += timer->job.is_open && !timer->job.is_assigned;
    queue->assigned += timer->job.is_assigned;
    queue->failed += timer->failed;
    if (timer->params.failure_queue != NONE)
        facts->queues[timer->params.failure_queue].exists = true;
}

static int64_t time_to_alarm(const struct naive *naive, int clock)
{
    int64_t time = FOREVER;
    for (const struct naive_timer *timer = naive->timers; timer < naive->timers + NAMES; timer++)
        if (timer->id && timer->params.wake && timer->params.clock == clock &&
            state_of(timer) == RUNNING && firing_time(timer) != FOREVER)
            time = least(time, most(0, firing_time(timer) - now_of(naive, timer)));
    if (clock == REALTIME && !naive->wall_is_set)
        return FOREVER;
    return most(time, naive->no_alarm_before - naive->clocks[BOOTTIME].now);
}

void naive_facts(const struct naive *naive, struct facts *facts)
{
    *facts = (struct facts){0};
    memcpy(facts->news, naive->news, sizeof facts->news);
    for (int number = 0; number < CLOCKS; number++) {
        const struct naive_clock *clock = &naive->clocks[number];
        if (clock->exists && !clock->deleted)
            facts->clocks[number] =
                (struct clock_facts){true,
                                     number < FIRST_OWN_CLOCK ? naive->machine.wall : clock->now,
                                     clock->paused,
                                     clock->scale,
                                     clock->frame,
                                     0,
                                     time_to_alarm(naive, number)};
    }
    for (int group = 0; group < GROUPS; group++)
        if (naive->groups[group].paused)
            facts->groups[group] = (struct group_facts){true, naive->groups[group].lifetime, 0};
    for (int queue = 0; queue < QUEUES; queue++) {
        for (int owner = 0; owner < OWNERS; owner++)
            facts->queues[queue].workers += naive->prefetch[owner][queue] > 0;
        facts->queues[queue].exists =
            facts->queues[queue].workers > 0 || is_kept(&naive->queues[queue]);
        facts->queues[queue].paused = naive->queues[queue].paused;
    }
    for (int name = 0; name < NAMES; name++) {
        const struct naive_timer *timer = &naive->timers[name];
        if (timer->id) {
            facts->timers[name] = timer_facts(naive, name);
            show_skips(naive, timer, facts->skips[name]);
            memcpy(facts->runs[name], timer->history.runs, sizeof facts->runs[name]);
            if (timer->history.runs[0].outcome > ACKED)
                facts->queues[timer->params.queue].failing++;
            facts->clocks[timer->params.clock].timers += facts->clocks[timer->params.clock].exists;
        }
        if (timer->id && group_of(name) != NONE)
            facts->groups[group_of(name)].timers++;
        facts->timers[name].withdrawn = naive->withdrawn[name].id;
        count_in_queue(timer, facts);
        count_in_queue(&naive->withdrawn[name], facts);
    }
}
