/* timer.edit. */
#include <string.h>

#include "tests/model/naive/parts.h"

static bool needs_dates(const struct params *params)
{
    return params->at != NONE || params->cron != NONE || params->start != NONE;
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
    if (params->start != old->start || params->follows != old->follows ||
        (params->boot != NONE && (params->every != old->every || params->rest != old->rest)))
        return true;
    if (params->follows != NONE)
        return false;
    const bool had_its_turn =
        !has_start(old) || (timer->begun && repeats(old) && !has_whole_schedule(old));
    if (had_its_turn && !has_start(params))
        return false;
    return (params->boot == NONE && first_wait(params) != first_wait(old)) ||
           params->at != old->at || params->cron != old->cron || params->boot != old->boot;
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
    if (params->rest != NONE)
        aim(timer, now, now + params->rest);
    else if (has_period(params))
        aim(timer, now, plan_after(params, now));
    else
        leave_undecided(timer);
}

static void recount_period(const struct naive *naive, struct naive_timer *timer)
{
    const int64_t now = now_of(naive, timer);
    if (is_before_first(timer)) {
        aim(timer, timer->since, timer->planned);
        return;
    }
    aim(timer, timer->since, timer->since + timer->params.every);
    if (!timer->exhausted && timer->due < now) {
        aim(timer, timer->since, now);
        timer->due = now;
    }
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
                 bool is_fresh, bool recounts)
{
    const struct params *params = &timer->params;
    if (params->times != NONE && timer->seq >= params->times && (is_fresh || !timer->exhausted))
        return false;
    if (is_fresh) {
        timer->begun = false;
        aim_first(naive, timer);
        return !timer->exhausted;
    }
    if (timer->exhausted) {
        revive(naive, timer, old);
    } else if (params->rest != old->rest && !is_before_first(timer)) {
        if (repeats(params))
            count_from_now(naive, timer);
        else
            timer->exhausted = timer->due == FOREVER;
    } else if ((recounts || params->every != old->every) && params->every != NONE) {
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

static struct params defaulted(struct params params)
{
    params.after = params.boot != NONE      ? NONE
                   : params.follows != NONE ? most(0, params.after)
                                            : first_wait(&params);
    params.grace = params.missed == SKIP ? grace_of(&params) : NONE;
    params.history = NONE;
    if (!repeats(&params))
        params.times = 1;
    return params;
}

bool same_params(struct params a, struct params b)
{
    a = defaulted(a);
    b = defaulted(b);
    return memcmp(&a, &b, sizeof a) == 0;
}

static bool same_dates(struct params a, struct params b)
{
    a = defaulted(a);
    b = defaulted(b);
    return a.after == b.after && a.at == b.at && a.every == b.every && a.cron == b.cron &&
           a.boot == b.boot && a.rest == b.rest && a.times == b.times && a.until == b.until &&
           a.start == b.start && a.follows == b.follows && a.jitter == b.jitter &&
           a.fixed_jitter == b.fixed_jitter && a.missed == b.missed && a.grace == b.grace &&
           a.max_wait == b.max_wait;
}

/* What was kept goes along to a new clock, and stays before the new schedule's first. */
static void carry_kept(const struct naive *naive, struct naive_timer *timer, int64_t old_clock)
{
    const int64_t now = now_of(naive, timer);
    struct came *kept = change_kept(timer);
    for (int i = 0; i < timer->kept_count; i++) {
        kept[i].due += now - naive->clocks[old_clock].now;
        if (!timer->exhausted)
            kept[i].due = least(kept[i].due, most(now, timer->due));
    }
}

static void carry_watches(const struct naive *naive, struct naive_timer *timer,
                          const struct naive_timer *before)
{
    const struct params *params = &timer->params;
    const struct params *old = &before->params;
    const int64_t last_ok = before->history.last_ok;
    if (old->max_age == NONE)
        timer->alerts.fresh_at =
            naive->clocks[BOOTTIME].now - (last_ok ? most(0, naive->machine.wall - last_ok) : 0);
    if (params->max_age > old->max_age || params->max_age == NONE)
        timer->alerts.has_reported_overdue = false;
    if (old->max_wait == NONE || params->clock != old->clock)
        timer->first_set = now_of(naive, timer);
    timer->job.grace_left =
        grace_of(params) + (has_grace(before) ? before->job.grace_left - grace_of(old) : 1);
}

enum answer edit(struct naive *naive, int name, struct params params, bool recounts)
{
    struct naive_timer *edited = &naive->timers[name];
    keep_up_with_ticks(naive, edited);
    const struct naive_timer before = *edited;
    const struct params old = before.params;
    struct naive_timer timer = before;
    const bool is_fresh = starts_afresh(&timer, &params);
    if (is_fresh)
        params.clock = clock_needed(&old, &params);
    if (!makes_sense(&params, &naive->clocks[params.clock]) || makes_cycle(naive, name, &params))
        return INVALID;
    if (timer.job.is_open && params.queue != old.queue)
        return BUSY;
    /* Moving a one-shot moves its one occurrence. Any other timer keeps what has come. */
    if ((repeats(&old) || repeats(&params)) && (recounts || !same_dates(old, params)))
        keep_all(naive, &timer);
    else if (!fires_on_resume(&timer))
        keep_from_pause(naive, &timer, now_of(naive, &timer));
    timer.params = params;
    timer.dice = naive->next_dice;
    if (!plan(naive, &timer, &old, is_fresh, recounts))
        return INVALID;
    if (timer.job.is_open)
        await_job(&timer);
    carry_kept(naive, &timer, old.clock);
    carry_watches(naive, &timer, &before);
    timer.done &= is_spent(&timer);
    timer.failed &= is_spent(&timer) && params.queue != NONE;
    trim_history(&timer);
    *edited = timer;
    tell(naive, name, UPDATED);
    if (timer.kept_count > 0 && last_kept(&timer)->reason == IN_PAUSE) {
        edited->kept_count--;
        drop(naive, name, *last_kept(&timer));
    }
    if (is_spent(&before) && is_spent(edited))
        stay_ended(naive, name, &old);
    else if (has_moved(&before, edited))
        reschedule(naive, name);
    return OK;
}

enum answer naive_edit(struct naive *naive, int name, struct params params)
{
    return edit(naive, name, params, false);
}
