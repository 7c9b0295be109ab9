/* For example, take `every: 10` and `jitter: 4`, with the next occurrence nominally at 20 and
 * drawn to be due at 23. The timer holds `due` 23 and `lag` 3. Reached at 41, it counts the nominal
 * times after 20, which are 30 and 40. If 40 is drawn to be due at 42, it has not come yet, so the
 * stretch has two occurrences. A draw is a hash of the occurrence's number, and so is the same
 * whenever it is made. */
#include "daemon/core/state/schedule.h"

#include "daemon/core/state/core.h"

/* The next occurrence of an open-ended timer, before its time is known. */
static const struct next undecided = {.due = NEVER, .exists = true};

/* Its dates, about to be searched or counted. */
static const struct dates *dates_of(const struct timer *timer)
{
    if (!dates_are_plain(timer_annex(timer)->dates))
        timer_space(timer)->core->has_toiled = true;
    return timer_annex(timer)->dates;
}

/* The nominal time of the occurrence after the one at `nominal`, or NEVER. */
static nanos following(const struct timer *timer, nanos nominal)
{
    if (timer_has_calendar(timer))
        return dates_next(dates_of(timer), timer_annex(timer)->zone,
                          nanos_max(nominal, timer_rare(timer)->start - 1));
    if (timer_annex(timer)->dates) {
        nanos next = NEVER;
        dates_count_periods(dates_of(timer), timer_annex(timer)->zone, nominal,
                            timer_details(timer)->every, NEVER, 1, &next);
        return next;
    }
    return timer_details(timer)->every == NO_PERIOD
               ? NEVER
               : nanos_add(nominal, timer_details(timer)->every);
}

/* The due time of occurrence number `seq`. */
static nanos jittered(const struct timer *timer, nanos nominal, uint64_t seq)
{
    if (timer_annex(timer)->jitter == 0)
        return nominal;
    nanos room =
        nanos_min(timer_annex(timer)->jitter, nanos_subtract(timer_annex(timer)->until, nominal));
    room = nanos_min(room, nanos_subtract(following(timer, nominal), nominal));
    if (room <= 0)
        return nominal;
    const struct hash_seed seed = {{timer_annex(timer)->jitter_seed, 0}};
    const uint64_t draw = timer_rare(timer)->fixed_jitter
                              ? hash_number(&seed, 0) % (uint64_t)timer_annex(timer)->jitter
                              : hash_number(&seed, seq);
    return nanos_add(nominal, (nanos)(draw % (uint64_t)room));
}

static struct next aim(const struct timer *timer, nanos since, nanos nominal, uint64_t seq)
{
    /* A saturated period still exists, and never comes; a calendar at NEVER has no dates left. */
    if (nominal > timer_annex(timer)->until || (timer_annex(timer)->dates && nominal == NEVER))
        return (struct next){0};
    const nanos due = jittered(timer, nominal, seq);
    return (struct next){due, due - nominal, nanos_subtract(due, since), true};
}

struct next schedule_aim(const struct timer *timer, nanos since, nanos nominal)
{
    if (timer_rare(timer)->start != NO_START)
        nominal = nanos_max(nominal, timer_rare(timer)->start);
    /* A period keeps its phase across excluded days. */
    if (timer_annex(timer)->dates && !timer_has_calendar(timer) && nominal != NEVER)
        nominal = following(timer, nominal - timer_details(timer)->every);
    return aim(timer, since, nominal, timer_details(timer)->seq + 1);
}

struct next schedule_aim_at_date(const struct timer *timer, nanos since)
{
    return schedule_aim(timer, since, following(timer, since));
}

struct next schedule_aim_at_boot(const struct timer *timer)
{
    const nanos boot = timer_space(timer)->core->time.offset.of[timer->clock->kernel];
    return schedule_aim(timer, boot, nanos_add(boot, timer->details->first));
}

struct next schedule_aim_from_now(const struct timer *timer)
{
    const nanos now = timer_now(timer);
    if (timer_rest(timer) != NO_PERIOD)
        return schedule_aim(timer, now, nanos_add(now, timer_rest(timer)));
    if (!timer_repeats(timer))
        return undecided;
    return schedule_aim(timer, now, following(timer, now));
}

/* The first occurrence from now on, of those that begin at `first` and may then repeat. */
static struct next aim_in_step_with(const struct timer *timer, nanos first)
{
    const nanos now = timer_now(timer);
    const nanos every = timer->details->every;
    if (first >= now)
        return schedule_aim(timer, now, first);
    if (every <= 0)
        return schedule_aim_from_now(timer);
    return schedule_aim(timer, now, nanos_add(now, every - 1 - (now - first - 1) % every));
}

struct next schedule_aim_at_start(const struct timer *timer)
{
    return aim_in_step_with(timer, timer_rare(timer)->start);
}

static struct next aim_first(const struct timer *timer, const struct timer_spec *spec)
{
    const nanos now = timer_now(timer);
    if (spec->rare.texts.follows.bytes)
        return undecided;
    switch (spec->start) {
    case START_AFTER: {
        const bool has_run = timer->clock->kind == KERNEL_OWNED && !timer_is_stopped(timer);
        const nanos from = now - (has_run ? timer_space(timer)->request_age : 0);
        return schedule_aim(timer, from, nanos_add(from, spec->first));
    }
    case START_AT:
        return schedule_aim(timer, now, spec->first);
    case START_BOOT: {
        const struct next next = schedule_aim_at_boot(timer);
        return next.due - next.lag >= now ? next : aim_in_step_with(timer, next.due - next.lag);
    }
    case START_EVERY:
        return spec->rare.start != NO_START ? schedule_aim_at_start(timer)
                                            : schedule_aim_from_now(timer);
    default:
        return schedule_aim_from_now(timer);
    }
}

void schedule_seed_jitter(struct timer *timer)
{
    struct space *space = timer_space(timer);
    const uint64_t seed = timer_rare(timer)->fixed_jitter
                              ? hash_bytes(&space->core->machine, timer_name(timer))
                              : space_draw_random(space);
    own_annex(timer)->jitter_seed = seed & JITTER_SEED_MASK;
}

void schedule_limit_wait(struct timer *timer)
{
    const struct extras *extras = timer->details->extras;
    const nanos waited = nanos_subtract(clock_now(timer->clock), extras->waiting_since);
    const nanos left = nanos_max(0, nanos_subtract(extras->terms.max_wait, waited));
    const nanos excess = nanos_subtract(timer->due, nanos_add(timer_now(timer), left));
    /* An `at` is never placed again, so it must not be drawn back to a wall clock that is unset. */
    if (excess <= 0 || (timer->start == START_AT && !timer_space(timer)->core->time.wall_is_set))
        return;
    timer->due -= excess;
    timer->span -= excess;
    own_annex(timer)->lag -= nanos_min(excess, timer_annex(timer)->lag);
}

bool schedule_begin(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    const struct next next = aim_first(timer, spec);
    if (next.exists) {
        schedule_set_next(timer, next);
        timer->undated = clock_is_realtime(timer->clock) && spec->start != START_AT &&
                         next.due != NEVER && !timer_space(timer)->core->time.wall_is_set;
        return true;
    }
    if (spec->calendar && following(timer, timer_now(timer)) == NEVER) {
        dates_refuse_spent(spec->calendar, spec->zone,
                           nanos_max(timer_now(timer), spec->rare.start - 1),
                           spec->rare.start > timer_now(timer) ? "start" : "now", fault);
        return false;
    }
    if (spec->days_off && spec->terms.until == NEVER)
        return REFUSE_PARAM(fault, "exclude", "it can never fire: exclude leaves it no date");
    return REFUSE_PARAM(fault, "until", "until is before the first firing, so none would come");
}

/* Counts up to `most` nominal times in (from, to], and gives the last, or `from` if none. */
static uint64_t count_nominal(const struct timer *timer, nanos from, nanos to, uint64_t most,
                              nanos *last)
{
    *last = from;
    if (most == 0 || to <= from || timer_details(timer)->every == 0)
        return 0;
    if (timer_has_calendar(timer)) {
        nanos date;
        const uint64_t count =
            dates_count(dates_of(timer), timer_annex(timer)->zone, from, to, most, &date);
        if (count > 0)
            *last = date;
        return count;
    }
    if (timer_annex(timer)->dates)
        return dates_count_periods(dates_of(timer), timer_annex(timer)->zone, from,
                                   timer_details(timer)->every, to, most, last);
    const uint64_t periods = (uint64_t)(nanos_subtract(to, from) / timer_details(timer)->every);
    const uint64_t count = periods < most ? periods : most;
    *last = from + (nanos)count * timer_details(timer)->every;
    return count;
}

struct stretch schedule_stretch(const struct timer *timer, nanos time, uint64_t most)
{
    struct stretch stretch = {.count = 1, .last_due = timer->due};
    const uint64_t seq = timer_details(timer)->seq;
    const uint64_t left = timer_times_left(timer);
    if (!timer_repeats(timer)) {
        if (timer_is_open_ended(timer) && left > 1)
            stretch.after = undecided;
        return stretch;
    }

    nanos from = nanos_subtract(timer->due, timer_annex(timer)->lag);
    /* A calendar that was shifted later passes over the dates in between. */
    if (timer_has_calendar(timer) && timer->shifted)
        from = nanos_max(from, timer->due);
    const nanos to = nanos_min(time, timer_annex(timer)->until);

    const uint64_t most_later = (most < left ? most : left) - 1;
    nanos last = from;
    nanos next = following(timer, from);
    /* A timer that is on time has nothing to count. */
    uint64_t later = next <= to ? count_nominal(timer, from, to, most_later, &last) : 0;
    nanos last_due = later > 0 ? jittered(timer, last, seq + 1 + later) : timer->due;
    if (later > 0 && last_due > time) {
        later = count_nominal(timer, from, to, later - 1, &last);
        last_due = later > 0 ? jittered(timer, last, seq + 1 + later) : timer->due;
    }
    stretch = (struct stretch){.count = 1 + later, .last_due = last_due};
    if (stretch.count < left)
        stretch.after =
            aim(timer, last, later > 0 ? following(timer, last) : next, seq + stretch.count + 1);
    return stretch;
}

void schedule_set_next(struct timer *timer, struct next next)
{
    timer->exhausted = !next.exists;
    timer->shifted = false;
    if (!next.exists)
        return;
    timer->due = next.due;
    timer->span = next.span;
    if (timer_has_annex(timer))
        own_annex(timer)->lag = next.lag;
}

void schedule_await_job(struct timer *timer)
{
    if (timer_rest(timer) != NO_PERIOD && !timer->exhausted && !schedule_is_before_first(timer)) {
        schedule_set_next(timer, undecided);
        timer->undated = false;
    }
}

void schedule_rest(struct timer *timer)
{
    if (timer_rest(timer) == NO_PERIOD || timer->exhausted)
        return;
    const struct next next = schedule_aim_from_now(timer);
    if (schedule_is_before_first(timer) &&
        timer->due >= nanos_add(timer_now(timer), timer_rest(timer)))
        return;
    schedule_set_next(timer, next);
    timer->undated = clock_is_realtime(timer->clock) && !timer_space(timer)->core->time.wall_is_set;
}

void schedule_pass(struct timer *timer, const struct stretch *stretch)
{
    timer->begun = true;
    if (timer->has_details)
        timer->details->seq += stretch->count;
    schedule_set_next(timer, stretch->after);
}

void schedule_drop(struct timer *timer, const struct stretch *stretch)
{
    schedule_pass(timer, stretch);
    if (timer->has_details)
        timer->details->skipped += stretch->count;
}

bool schedule_is_in_force(const struct timer *timer)
{
    return timer_details(timer)->every != 0 && !timer->undated &&
           (!clock_is_realtime(timer->clock) || timer_space(timer)->core->time.wall_is_set);
}

bool schedule_keeps_dates(const struct timer *timer)
{
    return timer->start == START_BOOT ||
           (clock_is_realtime(timer->clock) && timer_repeats(timer) && schedule_is_in_force(timer));
}

bool schedule_dates_in_pause(const struct timer *timer, struct stretch *stretch)
{
    if (!schedule_keeps_dates(timer) || timer->exhausted || timer->due >= clock_now(timer->clock))
        return false;
    *stretch = schedule_stretch(timer, clock_now(timer->clock) - 1, UINT64_MAX);
    return true;
}

bool schedule_passed_dates(const struct timer *timer, struct stretch *stretch)
{
    return !schedule_fires_on_resume(timer) && schedule_dates_in_pause(timer, stretch);
}

/* An overdue timer can have been put off, to spread the work at a start. */
nanos schedule_due(const struct timer *timer)
{
    const struct heap *due = &timer->clock->due;
    const nanos put_off = timer->place == PLACE_DUE && heap_holds(due, &timer->node)
                              ? heap_key_of(due, &timer->node)
                              : NEVER;
    return put_off != NEVER ? put_off : timer_deadline(timer);
}

struct countdown schedule_countdown(const struct timer *timer)
{
    const struct owed *owed = timer_backlog(timer) ? backlog_first(timer_backlog(timer)) : NULL;
    if (owed && (owed->reason == SKIP_NONE || timer->exhausted))
        return (struct countdown){
            .remaining = nanos_max(0, nanos_subtract(owed->due, clock_now(timer->clock)))};
    if (timer->exhausted)
        return (struct countdown){0};
    struct next next = {.due = owed ? timer->due : schedule_due(timer), .span = timer->span};
    struct stretch passed;
    if (timer_is_stopped(timer) && schedule_passed_dates(timer, &passed) && passed.after.exists)
        next = passed.after;
    if (next.due == NEVER && timer_is_open_ended(timer))
        return (struct countdown){.remaining = NEVER};
    const nanos ahead = nanos_subtract(next.due, timer_now(timer));
    return (struct countdown){nanos_max(0, ahead), nanos_max(0, nanos_subtract(next.span, ahead))};
}

nanos schedule_remaining(const struct timer *timer)
{
    return timer_is_spent(timer) ? NEVER : schedule_countdown(timer).remaining;
}
