/* The methods on one timer. */
#include <string.h>

#include "tests/model/naive/parts.h"

const struct params no_params = {
    .after = NONE,
    .at = NONE,
    .every = NONE,
    .cron = NONE,
    .boot = NONE,
    .rest = NONE,
    .times = NONE,
    .until = NONE,
    .clock = NONE,
    .grace = BILLION,
    .payload = NONE,
    .lifetime = NONE,
    .queue = NONE,
    .history = NONE,
    .failure_queue = NONE,
};

void tell(struct naive *naive, int name, enum news kind)
{
    naive->news[name].kinds = naive->news[name].kinds * 100 + kind;
    naive->news[name].id = naive->timers[name].id;
}

int state_of(const struct naive_timer *timer)
{
    if (timer->done || timer->failed)
        return timer->done ? DONE : FAILED;
    return timer->job.is_open ? WAITING : is_stopped(timer) ? PAUSED : RUNNING;
}

static void remove_timer(struct naive *naive, int name, int reason)
{
    tell_worker(naive, name, &naive->timers[name], reason);
    if (naive->timers[name].job.is_assigned)
        naive->withdrawn[name] = naive->timers[name];
    naive->timers[name] = (struct naive_timer){0};
}

void finish(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    timer->done = true;
    timer->done_until = naive->clocks[BOOTTIME].now + timer->params.retain;
    if (timer->params.retain == 0)
        *timer = (struct naive_timer){0};
}

/* After a change to its schedule that is no firing. */
void reschedule(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    timer->awaits_next_tick = naive->clocks[timer->params.clock].ticking;
    if (!timer->spent)
        return;
    tell(naive, name, EXPIRED);
    if (!timer->job.is_open)
        finish(naive, name);
}

void install(struct naive *naive, int name, struct naive_timer timer)
{
    timer.history = naive->timers[name].history;
    if (timer.params.history <= 0)
        timer.history.runs[0] = (struct run_facts){0};
    trim_history(&timer);
    tell(naive, name, naive->timers[name].id ? REPLACED : CREATED);
    naive->news[name].id = timer.id;
    remove_timer(naive, name, FOR_REPLACE);
    naive->timers[name] = timer;
    reschedule(naive, name);
}

void recount_period(const struct naive *naive, struct naive_timer *timer)
{
    const int64_t now = now_of(naive, timer);
    if (is_before_first(timer)) {
        aim(timer, timer->since, timer->planned);
        return;
    }
    aim(timer, timer->since, timer->since + timer->params.every);
    if (!timer->spent && timer->due < now) {
        aim(timer, timer->since, now);
        timer->due = now;
    }
}

static enum answer update(struct naive *naive, int name, const struct params *given)
{
    struct naive_timer *timer = &naive->timers[name];
    struct params *params = &timer->params;
    if ((given->every != NONE && params->every == NONE) ||
        (given->every == 0 && (!naive->clocks[params->clock].manual || params->jitter > 0)))
        return INVALID;
    tell(naive, name, UPDATED);
    if (given->payload != NONE)
        params->payload = given->payload;
    if (given->every == NONE)
        return OK;

    keep_up_with_ticks(naive, timer);
    const struct naive_timer before = *timer;
    params->every = given->every;
    if (timer->spent)
        return OK;
    recount_period(naive, timer);
    if (has_moved(&before, timer))
        reschedule(naive, name);
    return OK;
}

bool makes_sense(const struct params *params, const struct naive_clock *clock)
{
    const bool has_dates = params->at != NONE || params->cron != NONE || params->until != NONE;
    return (params->after != NONE || params->at != NONE || repeats(params)) &&
           (!has_dates || params->clock == REALTIME) && (params->times <= 1 || repeats(params)) &&
           (params->every != 0 || (clock->manual && params->jitter == 0)) &&
           (params->boot == NONE || params->clock <= MONOTONIC) &&
           (params->rest == NONE || params->queue != NONE) &&
           (!params->wake || params->clock == BOOTTIME || params->clock == REALTIME) &&
           params->lifetime <= clock->lifetime;
}

static struct params defaulted(struct params params)
{
    params.after = first_wait(&params);
    params.history = NONE;
    if (!repeats(&params))
        params.times = 1;
    return params;
}

static bool same_params(struct params a, struct params b)
{
    a = defaulted(a);
    b = defaulted(b);
    return memcmp(&a, &b, sizeof a) == 0;
}

enum answer naive_set(struct naive *naive, int owner, int name, struct params params, bool paused,
                      int if_exists)
{
    if (params.clock == NONE)
        params.clock = params.at != NONE || params.cron != NONE ? REALTIME : BOOTTIME;
    const struct naive_clock *clock = &naive->clocks[params.clock];
    if (!clock->exists || clock->deleted)
        return NOT_FOUND;
    if (params.lifetime == NONE)
        params.lifetime = clock->lifetime;

    struct naive_timer *old = &naive->timers[name];
    if (!old->id || is_closed(old->owner) || naive->clocks[old->params.clock].deleted)
        if_exists = REPLACE;
    if (if_exists == UPDATE)
        return update(naive, name, &params);
    if (!makes_sense(&params, clock))
        return INVALID;
    if (if_exists == ERROR)
        return EXISTS;
    if (if_exists == KEEP)
        return KEPT;
    if (if_exists == ENSURE && params.history == NONE && params.queue != NONE)
        params.history = old->params.history;
    if (if_exists == ENSURE && same_params(old->params, params)) {
        if (most(0, params.history) != most(0, old->params.history))
            tell(naive, name, UPDATED);
        old->params.history = params.history;
        trim_history(old);
        return KEPT;
    }

    struct naive_timer timer = {
        .id = naive->next_id,
        .params = params,
        .owner = params.lifetime == CONNECTION ? owner : NONE,
        .paused = if_exists == ENSURE ? old->paused : paused,
        .group_paused = group_is_paused(naive, name),
        .dice = naive->next_dice,
    };
    aim_first(naive, &timer);
    if (timer.spent)
        return INVALID;
    install(naive, name, timer);
    return OK;
}

enum answer naive_cancel(struct naive *naive, int name)
{
    if (!naive->timers[name].id)
        return NOT_FOUND;
    tell(naive, name, CANCELLED);
    remove_timer(naive, name, FOR_CANCEL);
    return OK;
}

bool set_flags(struct naive *naive, int name, bool paused, bool group_paused)
{
    struct naive_timer *timer = &naive->timers[name];
    const bool was_stopped = is_stopped(timer);
    timer->paused = paused;
    timer->group_paused = group_paused;
    if (was_stopped == is_stopped(timer) || timer->done || timer->failed)
        return false;
    tell(naive, name, was_stopped ? STARTED : STOPPED);
    if (was_stopped && !timer->spent) {
        drop_passed_dates(naive, timer);
        reschedule(naive, name);
    }
    return true;
}

enum answer naive_pause(struct naive *naive, int name, bool paused)
{
    const struct naive_timer *timer = &naive->timers[name];
    if (!timer->id || timer->paused == paused)
        return timer->id ? NO_CHANGE : NOT_FOUND;
    set_flags(naive, name, paused, timer->group_paused);
    return OK;
}

static enum answer check_movable(const struct naive_timer *timer)
{
    return !timer->id ? NOT_FOUND : timer->job.is_open ? BUSY : timer->spent ? INVALID : OK;
}

enum answer naive_restart_timer(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (timer->id && timer->params.boot != NONE)
        return INVALID;
    if (check_movable(timer) != OK)
        return check_movable(timer);
    if (timer->params.clock == REALTIME)
        return INVALID;
    const int64_t now = now_of(naive, timer);
    timer->begun = timer->seq > 0;
    const int64_t period = most(timer->params.every, timer->params.rest);
    aim(timer, now,
        now + (is_before_first(timer) || period == NONE ? timer->params.after : period));
    tell(naive, name, UPDATED);
    reschedule(naive, name);
    return OK;
}

enum answer naive_shift(struct naive *naive, int name, int64_t by)
{
    if (check_movable(&naive->timers[name]) != OK)
        return check_movable(&naive->timers[name]);
    struct naive_timer timer = as_shown(naive, &naive->timers[name]);
    if (timer.due == FOREVER)
        return INVALID;
    keep_up_with_ticks(naive, &timer);
    by = most(by, least(0, now_of(naive, &timer) - timer.due));
    timer.due += by;
    if (timer.params.cron == NONE)
        timer.planned += by;
    timer.shifted = true;
    if (timer.params.until != NONE && timer.due > timer.params.until)
        return INVALID;
    naive->timers[name] = timer;
    tell(naive, name, UPDATED);
    reschedule(naive, name);
    return OK;
}

enum answer naive_trigger(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!timer->failed && check_movable(timer) != OK)
        return check_movable(timer);
    timer->seq++;
    if (!repeats(&timer->params) || timer->seq == timer->params.times)
        timer->spent = true;
    announce(naive, name, 1, now_of(naive, timer), NONE);
    return OK;
}
