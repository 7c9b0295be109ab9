/* The methods on one timer. */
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
    .grace = NONE,
    .payload = NONE,
    .lifetime = NONE,
    .queue = NONE,
    .history = NONE,
    .failure_queue = NONE,
    .start = NONE,
    .max_wait = NONE,
    .follows = NONE,
    .key = NONE,
    .max_age = NONE,
    .alert_after = 1,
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
    if (naive->timers[name].job.is_assigned) {
        naive->withdrawn[name] = naive->timers[name];
        naive->withdrawn[name].is_discarded = true;
        naive->withdrawn[name].history = (struct naive_history){0};
    }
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
    if (!is_spent(timer))
        return;
    tell(naive, name, EXPIRED);
    if (timer->job.is_open)
        return;
    if (timer->params.queue != NONE)
        tell_followers(naive, name, 0, 0, true);
    finish(naive, name);
}

void install(struct naive *naive, int name, struct naive_timer timer)
{
    timer.history = naive->timers[name].history;
    timer.history.was_given_up = false;
    if (timer.params.history <= 0) {
        timer.history.runs[0] = (struct run_facts){0};
        timer.history.skips[0] = (struct skip_facts){0};
    }
    timer.alerts = naive->timers[name].alerts;
    timer.alerts.fresh_at = naive->clocks[BOOTTIME].now;
    timer.alerts.has_reported_overdue = false;
    trim_history(&timer);
    tell(naive, name, naive->timers[name].id ? REPLACED : CREATED);
    naive->news[name].id = timer.id;
    remove_timer(naive, name, FOR_REPLACE);
    naive->timers[name] = timer;
    reschedule(naive, name);
}

static enum answer update(struct naive *naive, int name, const struct params *given)
{
    struct params params = naive->timers[name].params;
    if (given->every != NONE && params.every == NONE)
        return INVALID;
    if (given->payload != NONE)
        params.payload = given->payload;
    if (given->every != NONE)
        params.every = given->every;
    naive->next_dice = naive->timers[name].dice;
    return edit(naive, name, params, given->every != NONE);
}

static bool suits_a_follower(const struct params *params)
{
    return params->at == NONE && !has_period(params) && params->boot == NONE &&
           params->rest == NONE && params->start == NONE && params->until == NONE &&
           params->jitter == 0 && !params->wake && params->max_wait == NONE;
}

bool makes_sense(const struct params *params, const struct naive_clock *clock)
{
    const bool has_first = params->after != NONE || params->at != NONE;
    const bool has_dates = params->at != NONE || params->cron != NONE || params->until != NONE ||
                           params->start != NONE;
    return (has_first || repeats(params)) && (!has_dates || params->clock == REALTIME) &&
           (params->times <= 1 || repeats(params)) &&
           (params->every != 0 || (clock->manual && params->jitter == 0)) &&
           (params->boot == NONE || params->clock <= MONOTONIC) &&
           (params->rest == NONE || params->queue != NONE) &&
           (!params->wake || params->clock == BOOTTIME || params->clock == REALTIME) &&
           (params->start == NONE || (!has_first && params->boot == NONE)) &&
           (params->max_wait == NONE || has_first) &&
           (!params->fixed_jitter || params->jitter > 0) &&
           (params->follows == NONE || suits_a_follower(params)) &&
           params->lifetime <= clock->lifetime;
}

bool makes_cycle(const struct naive *naive, int name, const struct params *params)
{
    int64_t head = params->follows;
    while (head != NONE && head != name)
        head = naive->timers[head].id ? naive->timers[head].params.follows : NONE;
    return head == name;
}

/* Whether its work has yet to begin. */
static bool is_ahead(const struct naive_timer *timer)
{
    if (timer->job.is_open)
        return !timer->job.has_begun && !timer->job.is_assigned;
    return !timer->done && !timer->failed && timer->seq == 0;
}

static void limit_wait(const struct naive *naive, struct naive_timer *timer,
                       const struct naive_timer *old)
{
    const int64_t now = now_of(naive, timer);
    timer->first_set = now;
    if (old->id && old->params.clock == timer->params.clock && !old->exhausted && old->seq == 0)
        timer->first_set =
            old->params.max_wait != NONE ? old->first_set : now - elapsed_of(naive, old);
    if (timer->params.at != NONE && !naive->wall_is_set)
        return;
    timer->due = least(timer->due, most(now, timer->first_set + timer->params.max_wait));
    timer->planned = least(timer->planned, timer->due);
}

enum answer naive_set(struct naive *naive, int owner, int name, struct params params, bool paused,
                      int if_exists)
{
    if (params.clock == NONE)
        params.clock =
            params.at != NONE || params.cron != NONE || params.start != NONE ? REALTIME : BOOTTIME;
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
    if (!makes_sense(&params, clock) || params.follows == name)
        return INVALID;
    if (if_exists == ERROR)
        return EXISTS;
    if (if_exists == KEEP || (if_exists == THROTTLE && is_ahead(old)))
        return KEPT;
    if (if_exists == ENSURE && params.history == NONE && params.queue != NONE)
        params.history = old->params.history;
    if (if_exists == ENSURE && same_params(old->params, params)) {
        struct params kept = old->params;
        kept.history = params.history;
        naive->next_dice = old->dice;
        if (most(0, params.history) != most(0, old->params.history))
            edit(naive, name, kept, false);
        old->params.history = params.history;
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
    if (timer.exhausted || makes_cycle(naive, name, &params))
        return INVALID;
    if (params.max_wait != NONE)
        limit_wait(naive, &timer, old);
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

static void end_pause(struct naive *naive, int name, bool drops_all)
{
    struct naive_timer *timer = &naive->timers[name];
    const int64_t now = now_of(naive, timer);
    const bool was_spent = is_spent(timer);
    struct came *kept = change_kept(timer);
    for (int i = 0; i < timer->kept_count; i++) {
        if (drops_all && kept[i].is_from_pause && !kept[i].reason)
            kept[i].reason = IN_PAUSE;
        kept[i].is_from_pause = false;
    }
    if (timer->kept_count > 0 && !timer->job.is_open && (timer->exhausted || timer->due >= now))
        skip_stale(naive, name, now, IN_PAUSE);
    if (drops_all || !fires_on_resume(timer)) {
        drop(naive, name, pass_dates_in_pause(naive, timer));
    }
    if (!was_spent)
        reschedule(naive, name);
}

bool set_flags(struct naive *naive, int name, bool paused, bool group_paused, bool drops_all)
{
    struct naive_timer *timer = &naive->timers[name];
    const bool was_stopped = is_stopped(timer);
    /* What came before a pause is not dropped with what passes in it. */
    if (!was_stopped && (paused || group_paused) && keeps_dates(naive, timer))
        keep_until(naive, timer, now_of(naive, timer));
    timer->paused = paused;
    timer->group_paused = group_paused;
    if (was_stopped == is_stopped(timer) || timer->done || timer->failed)
        return false;
    tell(naive, name, was_stopped ? STARTED : STOPPED);
    if (was_stopped)
        end_pause(naive, name, drops_all);
    return true;
}

enum answer naive_pause(struct naive *naive, int name, bool paused, bool drops_all)
{
    const struct naive_timer *timer = &naive->timers[name];
    if (!timer->id || timer->paused == paused)
        return timer->id ? NO_CHANGE : NOT_FOUND;
    set_flags(naive, name, paused, timer->group_paused, drops_all);
    return OK;
}

static enum answer check_movable(const struct naive_timer *timer)
{
    if (!timer->id)
        return NOT_FOUND;
    if (timer->failed || timer->done || timer->params.follows != NONE)
        return INVALID;
    return timer->job.is_open || timer->exhausted ? BUSY : OK;
}

enum answer naive_restart_timer(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (timer->id &&
        (timer->params.boot != NONE || (timer->params.clock == REALTIME && !timer->job.is_open)))
        return INVALID;
    if (check_movable(timer) != OK)
        return check_movable(timer);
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
    struct naive_timer *timer = &naive->timers[name];
    if (check_movable(timer) != OK)
        return check_movable(timer);
    keep_up_with_ticks(naive, timer);
    /* A stopped timer is shifted from its next date, and not from one that has passed. */
    struct naive_timer ahead = *timer;
    const bool has_passed =
        is_stopped(timer) && pass_dates_in_pause(naive, &ahead).count > 0 && !ahead.exhausted;
    const int64_t from = has_passed ? ahead.due : timer->due;
    if (from == FOREVER)
        return INVALID;
    by = most(by, least(0, now_of(naive, timer) - from));
    if (timer->params.until != NONE && from + by > timer->params.until)
        return INVALID;
    if (has_passed && fires_on_resume(timer))
        keep_from_pause(naive, timer, now_of(naive, timer));
    else if (has_passed)
        drop(naive, name, pass_dates_in_pause(naive, timer));
    timer->due += by;
    if (timer->params.cron == NONE)
        timer->planned += by;
    timer->shifted = true;
    tell(naive, name, UPDATED);
    reschedule(naive, name);
    return OK;
}

enum answer naive_trigger(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!timer->id || timer->done)
        return timer->id ? INVALID : NOT_FOUND;
    if (timer->job.is_open || (timer->exhausted && owes_skip(timer)))
        return BUSY;
    struct came came = {.count = 1, .skipped = timer->skipped, .due = FOREVER};
    if (timer->kept_count > 0 && !owes_skip(timer)) {
        came = take_first_kept(timer);
    } else {
        came.seq = ++timer->seq;
        timer->skipped = 0;
        timer->exhausted |= !repeats(&timer->params) || timer->seq == timer->params.times;
    }
    came.due = least(came.due, now_of(naive, timer));
    fire(naive, name, came, NONE);
    return OK;
}
