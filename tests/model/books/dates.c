/* Counts occurrences one at a time, by the rules of docs/timers.md. One has come once its time
 * without jitter has. */
#include <stdlib.h>

#include "tests/model/books/books.h"

static struct plan plan_of(const struct timer *timer)
{
    const struct timer_spec spec = timer_spec_of(timer);
    struct plan plan = {
        .start = spec.start,
        .first = spec.calendar ? 0 : spec.first,
        .every = spec.terms.every,
        .cron = spec.calendar ? (spec.expression.bytes[sizeof "*"] - '0') * MINUTE : NO_PERIOD,
        .rest = spec.job.rest,
        .until = spec.terms.until,
        .max_wait = spec.rare.max_wait,
        .times = spec.terms.times ? spec.terms.times : UINT64_MAX,
        .head = -1,
        .is_realtime = clock_is_realtime(timer->clock),
    };
    for (int name = 0; name < NAMES; name++)
        if (text_equal(spec.rare.texts.follows, text_of(timer_names[name])))
            plan.head = name;
    return plan;
}

static bool repeats(const struct plan *plan)
{
    return plan->every != NO_PERIOD || plan->cron != NO_PERIOD || plan->rest != NO_PERIOD ||
           plan->head >= 0;
}

static nanos after(const struct plan *plan, nanos time)
{
    if (plan->cron != NO_PERIOD)
        return (time / plan->cron + 1) * plan->cron;
    return plan->every != NO_PERIOD ? time + plan->every : NEVER;
}

static void aim_first(struct dates_due *dates)
{
    const struct plan *plan = &dates->plan;
    dates->has_begun = false;
    dates->next = plan->head >= 0              ? NEVER
                  : plan->start == START_AT    ? plan->first
                  : plan->start == START_AFTER ? wall_now() + plan->first
                  : plan->rest != NO_PERIOD    ? wall_now() + plan->rest
                                               : after(plan, wall_now());
}

void dates_begin(struct dates_due *dates, const struct timer *timer, const struct dates_due *old)
{
    const nanos first_set = old ? old->first_set : wall_now();
    *dates = (struct dates_due){
        .plan = plan_of(timer),
        .counted_to = wall_now(),
        .first_set = first_set,
        .is_stopped = timer_is_stopped(timer),
    };
    aim_first(dates);
    if (dates->plan.max_wait != NO_PERIOD)
        dates->next = nanos_min(dates->next, first_set + dates->plan.max_wait);
    dates_catch_up(dates);
}

void dates_catch_up(struct dates_due *dates)
{
    const struct plan *plan = &dates->plan;
    if (dates->is_stopped && !plan->is_realtime) {
        dates->last += wall_now() - dates->counted_to;
        dates->next = nanos_add(dates->next, wall_now() - dates->counted_to);
    }
    dates->counted_to = wall_now();
    while (dates->next <= nanos_min(wall_now(), plan->until) && dates->came < plan->times) {
        dates->came++;
        dates->has_begun = true;
        dates->last = dates->next;
        dates->next = after(plan, dates->next);
    }
}

/* A period that is already over ends now, unless jitter puts it later. Only the core knows that. */
static nanos end_of_new_period(const struct dates_due *dates, const struct timer *timer)
{
    const nanos end = dates->last + dates->plan.every;
    return end < wall_now() && timer_annex(timer)->lag == 0 ? wall_now() : end;
}

void dates_edit(struct dates_due *dates, const struct timer *timer, bool is_numbered)
{
    const struct plan old = dates->plan;
    const struct plan *plan = &dates->plan;
    dates->plan = plan_of(timer);
    const bool has_ended = dates->came >= old.times || dates->next > old.until;
    if (plan->head != old.head ||
        (plan->head < 0 &&
         (plan->start != old.start || plan->first != old.first || plan->cron != old.cron))) {
        /* Moving a one-shot moves its one occurrence. */
        if (!repeats(&old) && !repeats(plan) && !is_numbered)
            dates->came--;
        dates->has_head_ended = false;
        aim_first(dates);
    } else if (plan->every != old.every && plan->every != NO_PERIOD) {
        if (!repeats(&old) && (has_ended || dates->next == NEVER)) {
            dates->last = wall_now();
            dates->next = wall_now() + plan->every;
        } else if (dates->has_begun && !has_ended) {
            dates->next = end_of_new_period(dates, timer);
        }
    }
    dates_catch_up(dates);
}

void dates_add(struct dates_due *dates, uint64_t count)
{
    for (; count > 0 && dates->came < dates->plan.times; count--)
        dates->came++;
}

void dates_begin_rest(struct dates_due *dates)
{
    if (dates->plan.rest != NO_PERIOD && dates->next == NEVER)
        dates->next = wall_now() + dates->plan.rest;
}

bool dates_are_over(const struct dates_due *dates)
{
    const struct plan *plan = &dates->plan;
    if (dates->came >= plan->times)
        return true;
    return plan->head >= 0
               ? dates->has_head_ended
               : dates->next > plan->until || (dates->next == NEVER && plan->rest == NO_PERIOD);
}
