/* timer.edit. */
#include "tests/model/naive/parts.h"

static bool needs_dates(const struct params *params)
{
    return params->at != NONE || params->cron != NONE;
}

static bool has_whole_schedule(const struct params *params)
{
    return params->cron != NONE || params->boot != NONE;
}

static bool has_start(const struct params *params)
{
    return params->after != NONE || params->at != NONE || has_whole_schedule(params);
}

static bool starts_afresh(const struct naive_timer *timer, const struct params *params)
{
    const struct params *old = &timer->params;
    const bool had_its_turn =
        !has_start(old) || (timer->begun && repeats(old) && !has_whole_schedule(old));
    if (had_its_turn && !has_start(params))
        return false;
    return first_wait(params) != first_wait(old) || params->at != old->at ||
           params->cron != old->cron || params->boot != old->boot;
}

static int64_t clock_needed(const struct params *old, const struct params *params)
{
    if (needs_dates(params))
        return REALTIME;
    if (params->boot != NONE && old->clock != MONOTONIC)
        return BOOTTIME;
    return needs_dates(old) && params->until == NONE ? BOOTTIME : old->clock;
}

static void count_from_now(const struct naive *naive, struct naive_timer *timer)
{
    const struct params *params = &timer->params;
    const int64_t now = now_of(naive, timer);
    timer->undated = params->clock == REALTIME && !naive->wall_is_set;
    if (params->boot != NONE)
        leave_undecided(timer);
    else
        aim(timer, now, params->rest != NONE ? now + params->rest : plan_after(params, now));
}

static void revive(const struct naive *naive, struct naive_timer *timer, const struct params *old)
{
    const struct params *params = &timer->params;
    if (!repeats(params) || (params->times != NONE && timer->seq >= params->times) ||
        (repeats(old) && params->times == old->times && params->until == old->until))
        return;
    timer->begun = true;
    count_from_now(naive, timer);
}

/* Only jitter gives way to an earlier `until`. */
static bool fit_until(struct naive_timer *timer)
{
    const int64_t until = timer->params.until;
    if (until == NONE || timer->due <= until || timer->due == FOREVER)
        return true;
    timer->due = until;
    return timer->planned <= until && !timer->shifted;
}

static bool plan(const struct naive *naive, struct naive_timer *timer, const struct params *old,
                 bool is_fresh)
{
    const struct params *params = &timer->params;
    if (params->times != NONE && timer->seq >= params->times && (is_fresh || !timer->spent))
        return false;
    if (is_fresh) {
        timer->begun = false;
        aim_first(naive, timer);
        return !timer->spent;
    }
    if (timer->spent) {
        revive(naive, timer, old);
    } else if (params->rest != old->rest && !is_before_first(timer)) {
        if (repeats(params))
            count_from_now(naive, timer);
        else
            timer->spent = timer->due == FOREVER;
    } else if (params->every != old->every && params->every != NONE) {
        recount_period(naive, timer);
    } else {
        return fit_until(timer);
    }
    return true;
}

/* For a timer that had no occurrence left, and still has none. */
static void stay_ended(struct naive *naive, int name, const struct params *old)
{
    struct naive_timer *timer = &naive->timers[name];
    if (timer->done && timer->params.retain > 0)
        timer->done_until += timer->params.retain - old->retain;
    else if (!timer->job.is_open && !timer->failed)
        finish(naive, name);
}

enum answer naive_edit(struct naive *naive, int name, struct params params)
{
    keep_up_with_ticks(naive, &naive->timers[name]);
    const struct naive_timer before = naive->timers[name];
    const struct params old = before.params;
    struct naive_timer timer = before;
    const bool is_fresh = starts_afresh(&timer, &params);
    if (is_fresh)
        params.clock = clock_needed(&old, &params);
    if (!makes_sense(&params, &naive->clocks[params.clock]))
        return INVALID;
    if (timer.job.is_open && params.queue != old.queue)
        return BUSY;
    timer.params = params;
    timer.dice = naive->next_dice;
    if (!plan(naive, &timer, &old, is_fresh))
        return INVALID;
    if (timer.job.is_open)
        await_job(&timer);
    timer.done &= timer.spent;
    timer.failed &= timer.spent && params.queue != NONE;
    trim_history(&timer);
    naive->timers[name] = timer;
    tell(naive, name, UPDATED);
    if (before.spent && timer.spent)
        stay_ended(naive, name, &old);
    else if (has_moved(&before, &timer))
        reschedule(naive, name);
    return OK;
}
