/* When a timer is due, and firing it. */
#include "tests/model/naive/parts.h"

enum {
    LONGEST_BACKLOG = 10000
};

int64_t plan_after(const struct params *params, int64_t time)
{
    if (params->cron != NONE)
        return (most(time, params->start - 1) / params->cron + 1) * params->cron;
    return params->every == NONE ? FOREVER : time + params->every;
}

static void place(struct naive_timer *timer, int64_t since, int64_t planned)
{
    const struct params *params = &timer->params;
    const int64_t until = params->until == NONE ? FOREVER : params->until;
    timer->shifted = false;
    timer->exhausted = planned == FOREVER || planned > until || timer->seq == params->times;
    if (timer->exhausted)
        return;
    const int64_t latest =
        least(planned + params->jitter, least(until, plan_after(params, planned)));
    timer->since = since;
    timer->planned = planned;
    timer->due = planned;
    if (latest <= planned)
        return;
    const uint64_t draw = params->fixed_jitter ? roll(timer->dice, 0) % (uint64_t)params->jitter
                                               : roll(timer->dice, timer->seq + 1);
    timer->due += (int64_t)(draw % (uint64_t)(latest - planned));
}

void aim(struct naive_timer *timer, int64_t since, int64_t planned)
{
    place(timer, since, timer->params.start != NONE ? most(planned, timer->params.start) : planned);
}

void leave_undecided(struct naive_timer *timer)
{
    timer->exhausted = timer->seq == timer->params.times;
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

/* The first from now on, of the occurrences that begin at `first`. */
static void aim_in_step(struct naive_timer *timer, int64_t now, int64_t first)
{
    const struct params *params = &timer->params;
    while (first < now && params->every > 0)
        first += params->every;
    if (first >= now || params->rest != NONE)
        aim(timer, now, first >= now ? first : now + params->rest);
    else
        leave_undecided(timer);
}

void aim_first(const struct naive *naive, struct naive_timer *timer)
{
    const struct params *params = &timer->params;
    const int64_t now = now_of(naive, timer);
    timer->undated = params->clock == REALTIME && params->at == NONE && params->follows == NONE &&
                     !naive->wall_is_set;
    if (params->follows != NONE) {
        leave_undecided(timer);
    } else if (params->boot != NONE) {
        aim_at_boot(naive, timer);
        if (timer->planned < now)
            aim_in_step(timer, now, timer->planned);
    } else if (params->start != NONE && params->cron == NONE) {
        aim_in_step(timer, now, params->start);
    } else {
        aim(timer, now,
            params->at != NONE      ? params->at
            : params->after != NONE ? now + params->after
            : params->rest != NONE  ? now + params->rest
                                    : plan_after(params, now));
    }
}

void await_job(struct naive_timer *timer)
{
    if (timer->params.rest != NONE && !timer->exhausted && !is_before_first(timer)) {
        leave_undecided(timer);
        timer->undated = false;
    }
}

void begin_rest(const struct naive *naive, struct naive_timer *timer)
{
    const int64_t now = now_of(naive, timer);
    if (timer->params.rest == NONE || timer->exhausted ||
        (is_before_first(timer) && timer->due >= now + timer->params.rest))
        return;
    aim(timer, now, now + timer->params.rest);
    timer->undated = timer->params.clock == REALTIME && !naive->wall_is_set;
}

static void pass_one(struct naive_timer *timer)
{
    const bool is_snoozed = timer->params.cron != NONE && timer->shifted;
    const int64_t last = is_snoozed ? most(timer->planned, timer->due) : timer->planned;
    timer->seq++;
    timer->begun = true;
    if (repeats(&timer->params) && !has_period(&timer->params))
        leave_undecided(timer);
    else
        place(timer, last, plan_after(&timer->params, last));
}

static bool is_for_every_tick(const struct naive_timer *timer)
{
    return timer->params.every == 0 && (timer->begun || timer->params.after <= 0) &&
           timer->kept_count == 0;
}

void keep_up_with_ticks(const struct naive *naive, struct naive_timer *timer)
{
    if (is_for_every_tick(timer))
        timer->planned = timer->due = most(timer->due, now_of(naive, timer));
}

struct came pass_until(struct naive_timer *timer, int64_t time, int64_t limit)
{
    struct came came = {0};
    for (; came.count < limit && !timer->exhausted && timer->due <= time; came.count++) {
        came.due = timer->due;
        pass_one(timer);
        came.seq = timer->seq;
    }
    return came;
}

struct came pass_dates_in_pause(const struct naive *naive, struct naive_timer *timer)
{
    struct came came =
        pass_until(timer, now_of(naive, timer) - 1, keeps_dates(naive, timer) ? FOREVER : 0);
    came.reason = IN_PAUSE;
    return came;
}

struct naive_timer as_shown(const struct naive *naive, const struct naive_timer *timer)
{
    struct naive_timer shown = *timer;
    if (is_stopped(timer) && !fires_on_resume(timer))
        pass_dates_in_pause(naive, &shown);
    return shown.exhausted ? *timer : shown;
}

static void announce(struct naive *naive, int name, const struct came *came, int64_t frame)
{
    struct naive_timer *timer = &naive->timers[name];
    struct news_facts *news = &naive->news[name];
    tell(naive, name, FIRED);
    news->seq = came->seq;
    news->count = came->count;
    news->skipped = came->skipped;
    news->cause = came->cause;
    news->due = public_time(naive, timer, came->due);
    news->late = now_of(naive, timer) - came->due;
    news->time = naive->machine.wall;
    news->frame = frame;
    news->last = is_spent(timer);
    news->payload = timer->params.payload;
    timer->failed = false;
    await_job(timer);
}

void fire(struct naive *naive, int name, struct came came, int64_t frame)
{
    struct naive_timer *timer = &naive->timers[name];
    announce(naive, name, &came, frame);
    if (timer->params.queue != NONE)
        timer->job = (struct naive_job){
            .is_open = true,
            .age = naive->firings++,
            .seq = came.seq,
            .count = came.count,
            .due = naive->news[name].due,
            /* It is in time up to the last instant of its grace. */
            .grace_left = grace_of(&timer->params) - naive->news[name].late + 1,
        };
    else if (is_spent(timer))
        finish(naive, name);
}

static bool goes_before(const struct naive_timer *a, const struct naive_timer *b)
{
    if (firing_time(a) != firing_time(b))
        return firing_time(a) < firing_time(b);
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
            timer->awaits_next_tick || firing_time(timer) > now_of(naive, timer))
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
    return most(1, pass_until(&copy, now, FOREVER).count - LONGEST_BACKLOG + 1);
}

/* What was kept goes first. Only with `missed: all` does each fire by itself. */
static struct came take_due(const struct naive *naive, struct naive_timer *timer)
{
    const int64_t now = now_of(naive, timer);
    struct came due = {0};
    while (timer->kept_count > 0 && !owes_skip(timer) && timer->kept->due <= now) {
        due = joined(due, take_first_kept(timer));
        if (timer->params.missed == ALL)
            return due;
    }
    if (due.count > 0 &&
        (timer->kept_count > 0 || deadline_of(timer) > now || !is_in_force(naive, timer)))
        return due;
    due.skipped += timer->skipped;
    timer->skipped = 0;
    return joined(due, pass_until(timer, now, occurrences_to_fire(timer, now)));
}

bool take_in_due(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (timer->params.missed != COALESCE || timer->job.has_begun || !is_in_force(naive, timer) ||
        deadline_of(timer) > now_of(naive, timer))
        return false;
    if (drop_kept_skip(naive, name))
        return true;
    const struct came came = take_due(naive, timer);
    announce(naive, name, &came, naive->clocks[timer->params.clock].frame);
    timer->job.count += came.count;
    if (came.seq > timer->job.seq) {
        timer->job.seq = came.seq;
        timer->job.due = naive->news[name].due;
    }
    return owes_skip(timer);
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
    timer->put_off_to = 0;
    if (!drop_kept_skip(naive, name) && !skip_stale(naive, name, source->now, LATE))
        fire(naive, name, take_due(naive, timer), source->frame);
    else if (is_spent(timer))
        reschedule(naive, name);
    timer->awaits_next_tick = timer->id && is_for_every_tick(timer);
    return true;
}
