#include "daemon/core/set.h"

#include "daemon/core/fire.h"
#include "daemon/core/internal.h"
#include "daemon/core/place.h"

static bool change_payload(struct timer *timer, struct text payload, struct fault *fault)
{
    struct quota *quota = &timer_space(timer)->quota;
    const size_t credit = quota_cost_of(timer_details(timer)->payload);
    struct text copy;
    quota_refund(quota, credit);
    const bool copied = quota_copy(quota, payload, &copy, fault);
    quota_force(quota, credit);
    if (!copied || !timer_add_details(timer, fault)) {
        quota_free_copy(quota, &copy);
        return false;
    }
    quota_free_copy(quota, &timer->details->payload);
    timer->details->payload = copy;
    return true;
}

static void change_period(struct timer *timer, nanos every)
{
    struct details *details = timer->details;
    place_keep_up_with_ticks(timer);
    details->terms.every = every;
    if (timer->exhausted)
        return;
    const nanos now = timer_now(timer);
    const nanos since = nanos_subtract(timer->due, timer->span);
    const bool is_delayed = timer->start != START_EVERY && !timer->begun;
    /* Aimed again even if it has not moved, as jitter must fit within the new period. */
    struct next next = schedule_aim(timer, since,
                                    is_delayed ? nanos_subtract(timer->due, details->lag)
                                               : nanos_add(since, every));
    /* With no jitter on top, or frequent updates would put it off for ever. */
    if (!is_delayed && next.exists && next.due < now)
        next = (struct next){now, 0, nanos_subtract(now, since), now <= details->terms.until};
    schedule_set_next(timer, next);
    place_or_expire(timer);
}

static bool update(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    const struct terms *terms = &timer_details(timer)->terms;
    const nanos every = spec->terms.every;
    if (every != NO_PERIOD && terms->every == NO_PERIOD)
        return REFUSE_PARAM(fault, "every",
                            "timer \"%.*s\" has no period to update; replace it instead",
                            TEXT_ARGS(spec->name));
    if (every == 0 && terms->jitter > 0)
        return REFUSE_PARAM(fault, "every", "a timer with jitter cannot fire in every tick");
    if (!spec_check_period(every, timer->clock, fault) ||
        !unsaved_check_writable(timer_space(timer), timer_is_durable(timer), fault) ||
        (spec->payload.bytes && !change_payload(timer, spec->payload, fault)))
        return false;

    space_emit(timer_space(timer), EVENT_UPDATED, timer);
    unsaved_add_timer(timer);
    if (every != NO_PERIOD)
        change_period(timer, every);
    return true;
}

static bool place_first(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    const nanos now = timer_now(timer);
    const nanos wait = spec->start == START_EVERY ? spec->terms.every : spec->first;
    const struct next next =
        spec->calendar ? schedule_aim_at_date(timer, now)
                       : schedule_aim(timer, now,
                                      spec->start == START_AT ? spec->first : nanos_add(now, wait));
    if (next.exists) {
        schedule_set_next(timer, next);
        timer->undated = clock_is_realtime(timer->clock) && spec->start != START_AT &&
                         !timer_space(timer)->core->time.wall_is_set;
        return true;
    }
    if (spec->calendar && calendar_next(spec->calendar, spec->zone, now) == NEVER)
        return REFUSE_PARAM(fault, spec->start == START_CRON ? "cron" : "calendar",
                            "\"%.*s\" can never fire again: it has no date after now",
                            TEXT_ARGS(text_excerpt(spec->expression)));
    return REFUSE_PARAM(fault, "until", "until is before the first firing, so none would come");
}

static struct timer *create(struct owner *owner, struct clock *clock, struct table_key key,
                            const struct timer_spec *spec, struct timer *old, struct fault *fault)
{
    struct space *space = owner->space;
    struct core *core = space->core;
    const bool is_durable = spec->lifetime == LIFETIME_DURABLE || (old && timer_is_durable(old));
    if (!unsaved_check_writable(space, is_durable, fault))
        return NULL;

    /* Replacing a timer with one as large works even at the limit. */
    const size_t credit = old ? timer_cost(old) : 0;
    quota_refund(&space->quota, credit);
    struct timer *timer = timer_prepare(clock, key, spec, fault);
    quota_force(&space->quota, credit);
    if (!timer)
        return NULL;
    if (spec->terms.jitter > 0)
        timer->details->jitter_seed = hash_number(&core->seed, core->jitter_seeds++);
    if (!place_first(timer, spec, fault)) {
        timer_discard(timer);
        return NULL;
    }

    if (old)
        timer_remove(old);
    timer_install(timer, space_take_id(space), false);
    if (spec->lifetime == LIFETIME_CONNECTION) {
        timer->details->owner = owner;
        list_append(&owner->timers, &timer->details->owned);
    }
    place_enqueue(timer);
    unsaved_add_timer(timer);
    space_emit(space, old ? EVENT_REPLACED : EVENT_CREATED, timer);
    return timer;
}

static bool is_kept(const struct timer *old, const struct timer_spec *spec,
                    enum if_exists if_exists)
{
    if (if_exists != IF_EXISTS_ENSURE)
        return if_exists == IF_EXISTS_KEEP;
    const struct timer_spec current = timer_spec_of(old);
    return (spec_differences(&current, spec) & ~PARAM_BIT(PAUSED)) == 0;
}

/* A timer that only awaits clearing up must not be kept or updated in place of a new one. */
static bool is_abandoned(const struct timer *timer)
{
    const struct owner *owner = timer_details(timer)->owner;
    return timer->clock->doomed || (owner && owner->is_closed);
}

struct timer *set_timer(struct owner *owner, const struct timer_spec *given,
                        enum if_exists if_exists, enum outcome *outcome, struct fault *fault)
{
    struct space *space = owner->space;
    const struct table_key key = table_key(&space->timers, given->name);
    struct clock *clock =
        given->clock.bytes
            ? clock_find(space, given->clock, "clock", fault)
            : space->kernel_clocks[spec_needs_realtime(given) ? KERNEL_REALTIME : KERNEL_BOOTTIME];
    if (!clock)
        return NULL;
    struct timer_spec spec = *given;
    spec.clock = clock_name(clock);
    if (spec.lifetime == LIFETIME_DEFAULT)
        spec.lifetime = clock->lifetime;

    struct timer *old = table_lookup(&space->timers, key);
    if (!old || is_abandoned(old))
        if_exists = IF_EXISTS_REPLACE;
    if (if_exists == IF_EXISTS_UPDATE) {
        *outcome = OUTCOME_UPDATED;
        return update(old, &spec, fault) ? old : NULL;
    }
    if (!spec_check(&spec, clock, fault))
        return NULL;
    if (if_exists == IF_EXISTS_ERROR) {
        unsaved_await_timer(old);
        fault_set(fault, FAULT_EXISTS, "name",
                  "timer \"%.*s\" exists already; cancel it first, or choose another if_exists",
                  TEXT_ARGS(spec.name));
        return NULL;
    }
    if (is_kept(old, &spec, if_exists)) {
        unsaved_await_timer(old);
        *outcome = OUTCOME_KEPT;
        return old;
    }
    if (if_exists == IF_EXISTS_ENSURE)
        spec.paused = old->paused;
    *outcome = old ? OUTCOME_REPLACED : OUTCOME_CREATED;
    return create(owner, clock, key, &spec, old, fault);
}
