/* When a timer is due, and firing it. */
#include "tests/model/naive/parts.h"

enum {
    LONGEST_BACKLOG = 10000
};

int64_t plan_after(const struct params *params, int64_t time)
{
    if (params->cron != NONE)
        return (time / params->cron + 1) * params->cron;
    return params->every == NONE ? FOREVER : time + params->every;
}

void aim(struct naive_timer *timer, int64_t since, int64_t planned)
{
    const struct params *params = &timer->params;
    const int64_t until = params->until == NONE ? FOREVER : params->until;
    timer->shifted = false;
    timer->spent = planned == FOREVER || planned > until || timer->seq == params->times;
    if (timer->spent)
        return;
    const int64_t latest =
        least(planned + params->jitter, least(until, plan_after(params, planned)));
    timer->since = since;
    timer->planned = planned;
    timer->due = planned;
    if (latest > planned)
        timer->due += (int64_t)(roll(timer->dice, timer->seq + 1) % (uint64_t)(latest - planned));
}

void leave_undecided(struct naive_timer *timer)
{
    timer->spent = timer->seq == timer->params.times;
    timer->shifted = false;
    timer->planned = timer->due = FOREVER;
}

void aim_at_boot(const struct naive *naive, struct naive_timer *timer)
{
    const bool counts_suspend = timer->params.clock == BOOTTIME;
    const int64_t boot =
        now_of(naive, timer) - (counts_suspend ? naive->machine.uptime : naive->machine.awake);
    aim(timer, boot, boot + timer->params.boot);
}

void aim_first(const struct naive *naive, struct naive_timer *timer)
{
    const struct params *params = &timer->params;
    const int64_t now = now_of(naive, timer);
    timer->undated = params->clock == REALTIME && params->at == NONE && !naive->wall_is_set;
    if (params->boot != NONE) {
        aim_at_boot(naive, timer);
        if (timer->planned < now)
            leave_undecided(timer);
        return;
    }
    aim(timer, now,
        params->at != NONE      ? params->at
        : params->after != NONE ? now + params->after
        : params->rest != NONE  ? now + params->rest
                                : plan_after(params, now));
}

void await_job(struct naive_timer *timer)
{
    if (timer->params.rest != NONE && !timer->spent && !is_before_first(timer))
        leave_undecided(timer);
}

void begin_rest(const struct naive *naive, struct naive_timer *timer)
{
    const int64_t now = now_of(naive, timer);
    if (timer->params.rest == NONE || timer->spent ||
        (is_before_first(timer) && timer->due >= now + timer->params.rest))
        return;
    aim(timer, now, now + timer->params.rest);
    timer->undated = timer->params.clock == REALTIME && !naive->wall_is_set;
}

void pass_one(struct naive_timer *timer)
{
    const bool is_snoozed = timer->params.cron != NONE && timer->shifted;
    const int64_t last = is_snoozed ? most(timer->planned, timer->due) : timer->planned;
    timer->seq++;
    timer->begun = true;
    if (timer->params.boot != NONE || timer->params.rest != NONE)
        leave_undecided(timer);
    else
        aim(timer, last, plan_after(&timer->params, last));
}

static bool is_for_every_tick(const struct naive_timer *timer)
{
    return timer->params.every == 0 && (timer->begun || timer->params.after <= 0);
}

void keep_up_with_ticks(const struct naive *naive, struct naive_timer *timer)
{
    if (is_for_every_tick(timer))
        timer->planned = timer->due = most(timer->due, now_of(naive, timer));
}

/* Passes up to `limit` occurrences that are due by `time`. */
static int64_t pass_until(struct naive_timer *timer, int64_t time, int64_t limit, int64_t *last_due)
{
    int64_t count = 0;
    for (; count < limit && !timer->spent && timer->due <= time; count++) {
        *last_due = timer->due;
        pass_one(timer);
    }
    return count;
}

static int64_t drop_before(struct naive_timer *timer, int64_t time)
{
    const int64_t count =
        pass_until(timer, time - 1, timer->params.every == 0 ? 1 : FOREVER, &(int64_t){0});
    timer->skipped += count;
    return count;
}

void drop_passed_dates(const struct naive *naive, struct naive_timer *timer)
{
    if (timer->params.boot != NONE || (timer->params.clock == REALTIME && naive->wall_is_set &&
                                       has_period(&timer->params) && !timer->undated))
        drop_before(timer, now_of(naive, timer));
}

struct naive_timer as_shown(const struct naive *naive, const struct naive_timer *timer)
{
    struct naive_timer shown = *timer;
    if (is_stopped(timer))
        drop_passed_dates(naive, &shown);
    return shown.spent ? *timer : shown;
}

void announce(struct naive *naive, int name, int64_t count, int64_t due, int64_t frame)
{
    struct naive_timer *timer = &naive->timers[name];
    struct news_facts *news = &naive->news[name];
    const int64_t late = now_of(naive, timer) - due;
    tell(naive, name, FIRED);
    news->seq = timer->seq;
    news->count = count;
    news->skipped = timer->skipped;
    news->due = timer->params.clock < FIRST_OWN_CLOCK ? naive->machine.wall - late : due;
    news->late = late;
    news->time = naive->machine.wall;
    news->frame = frame;
    news->last = timer->spent;
    news->payload = timer->params.payload;
    timer->skipped = 0;
    timer->failed = false;
    timer->seq_of_job = timer->seq;
    await_job(timer);
    if (timer->params.queue != NONE)
        timer->job = (struct naive_job){.is_open = true, .age = naive->firings++};
    else if (timer->spent)
        finish(naive, name);
}

static bool goes_before(const struct naive_timer *a, const struct naive_timer *b)
{
    if (a->due != b->due)
        return a->due < b->due;
    if (a->params.priority != b->params.priority)
        return a->params.priority < b->params.priority;
    return a->id < b->id;
}

static int first_due(const struct naive *naive, int clock)
{
    int first = NONE;
    struct naive_timer best = {0};
    for (int name = 0; name < NAMES; name++) {
        const struct naive_timer *timer = &naive->timers[name];
        if (!timer->id || timer->params.clock != clock || state_of(timer) != RUNNING ||
            timer->awaits_next_tick || timer->due > now_of(naive, timer))
            continue;
        struct naive_timer candidate = *timer;
        keep_up_with_ticks(naive, &candidate);
        if (first == NONE || goes_before(&candidate, &best)) {
            first = name;
            best = candidate;
        }
    }
    return first;
}

static int64_t occurrences_to_fire(const struct naive_timer *timer, int64_t now)
{
    if (timer->params.every == 0)
        return 1;
    if (timer->params.missed != ALL)
        return FOREVER;
    const int64_t period = most(1, most(timer->params.every, timer->params.cron));
    if ((now - timer->due) / period < LONGEST_BACKLOG / 2)
        return 1;
    struct naive_timer copy = *timer;
    return most(1, pass_until(&copy, now, FOREVER, &(int64_t){0}) - LONGEST_BACKLOG + 1);
}

bool naive_fire(struct naive *naive, int clock)
{
    const struct naive_clock *source = &naive->clocks[clock];
    if (source->paused || source->deleted || (clock == REALTIME && !naive->wall_is_set))
        return false;
    const int name = first_due(naive, clock);
    if (name == NONE)
        return false;
    struct naive_timer *timer = &naive->timers[name];
    if (is_closed(timer->owner))
        return naive_cancel(naive, name) == OK;

    if (timer->params.wake)
        naive->no_alarm_before = naive->clocks[BOOTTIME].now + MINUTES;
    keep_up_with_ticks(naive, timer);
    const bool dropped =
        timer->params.missed == SKIP && drop_before(timer, source->now - timer->params.grace) > 0;
    int64_t due = 0;
    const int64_t count =
        dropped ? 0 : pass_until(timer, source->now, occurrences_to_fire(timer, source->now), &due);
    timer->awaits_next_tick = is_for_every_tick(timer);
    if (!dropped) {
        announce(naive, name, count, due, source->frame);
        return true;
    }
    begin_rest(naive, timer);
    if (timer->spent)
        reschedule(naive, name);
    return true;
}
