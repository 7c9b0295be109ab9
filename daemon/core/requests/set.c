#include "daemon/core/requests/set.h"

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/requests/edit.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/report_text.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/schedule.h"
#include "proto/command_payload.h"

struct setting {
    struct owner *owner;
    const struct timer_spec *spec;
    struct table_key key;
    struct clock *clock;
    struct timer *old;         /* or NULL */
    struct forecast *forecast; /* NULL unless nothing is to change */
    struct fault *fault;
};

static void foretell(const struct setting *setting, const struct timer *timer)
{
    if (!setting->forecast)
        return;
    setting->forecast->id = timer_id(timer);
    setting->forecast->remaining = schedule_remaining(timer);
}

static struct timer *edit_old(const struct setting *setting, const struct timer_spec *spec,
                              bool recounts_period)
{
    struct edit edit;
    if (!(recounts_period ? edit_prepare_recount : edit_prepare)(
            &edit, setting->owner, setting->old, spec, setting->fault))
        return NULL;
    foretell(setting, edit.draft);
    (setting->forecast ? edit_discard : edit_commit)(&edit);
    return setting->old;
}

/* The usual update of an order or a debounce, which needs no draft. */
static bool update_inset(const struct setting *setting)
{
    struct timer *timer = setting->old;
    const struct queue *queue = queue_of_timer(timer);
    if (setting->forecast || !setting->spec->payload.bytes ||
        (queue && command_payload_is_for_queue(queue_name(queue))) ||
        !unsaved_check_writable(timer_space(timer), timer_is_durable(timer), setting->fault) ||
        !alloc_overwrite_payload(timer, setting->spec->payload))
        return false;
    timer->spec_changed = true;
    space_emit(timer_space(timer), EVENT_UPDATED, timer);
    unsaved_add_timer(timer);
    return true;
}

static struct timer *update(const struct setting *setting)
{
    const nanos every = setting->spec->terms.every;
    if (every == NO_PERIOD && update_inset(setting))
        return setting->old;
    struct timer_spec spec = timer_spec_of(setting->old);
    if (every != NO_PERIOD && spec.terms.every == NO_PERIOD) {
        (void)REFUSE_PARAM(setting->fault, "every",
                           "timer \"%.*s\" has no period to update; replace it instead",
                           TEXT_ARGS(spec.name));
        return NULL;
    }
    if (every == 0 && spec.terms.jitter > 0) {
        (void)REFUSE_PARAM(setting->fault, "every",
                           "a timer with jitter cannot fire in every tick");
        return NULL;
    }
    if (every != NO_PERIOD)
        spec.terms.every = every;
    if (setting->spec->payload.bytes)
        spec.payload = setting->spec->payload;
    return edit_old(setting, &spec, every != NO_PERIOD);
}

/* What `ensure` changes in place, since a replace would lose the countdown for nothing. */
#define SIMPLY_APPLIED (PARAM_BIT(HISTORY) | PARAM_BIT(DESCRIPTION) | PARAM_BIT(SOURCE))

static struct timer *keep(const struct setting *setting, enum if_exists if_exists)
{
    struct timer *old = setting->old;
    if (if_exists == IF_EXISTS_ENSURE) {
        struct timer_spec spec = timer_spec_of(old);
        if (spec_differences(&spec, setting->spec) & SIMPLY_APPLIED) {
            spec.job.history = setting->spec->job.history;
            spec.rare = setting->spec->rare;
            return edit_old(setting, &spec, false);
        }
    }
    unsaved_await_timer(old);
    foretell(setting, old);
    return old;
}

/* When the name was first set since it last fired, on the new timer's clock. */
static nanos first_set(const struct timer *timer, const struct timer *old)
{
    const nanos now = clock_now(timer->clock);
    if (!old || old->clock != timer->clock || old->exhausted || timer_details(old)->seq > 0)
        return now;
    if (timer_rare(old)->max_wait != NO_PERIOD)
        return old->details->extras->waiting_since;
    return nanos_subtract(now, schedule_countdown(old).elapsed);
}

static void begin_extras(struct timer *timer, const struct timer *old)
{
    struct extras *extras = timer->details->extras;
    extras->alerts.fresh_at = space_boottime(timer_space(timer));
    if (extras->terms.max_wait == NO_PERIOD)
        return;
    extras->waiting_since = first_set(timer, old);
    schedule_limit_wait(timer);
}

static struct timer *prepare(const struct setting *setting)
{
    const struct timer_spec *spec = setting->spec;
    const struct timer *old = setting->old;
    struct space *space = setting->owner->space;
    struct fault *fault = setting->fault;
    const bool is_durable = clock_lifetime_of(setting->clock, spec) == LIFETIME_DURABLE ||
                            (old && timer_is_durable(old));
    if (!report_text_check(spec, fault) || !owner_check_rights(setting->owner, spec, fault) ||
        !chain_check(space, spec, fault) || !spec_check_command(spec, fault) ||
        !unsaved_check_writable(space, is_durable, fault))
        return NULL;

    /* Replacing a timer with one as large works even at the limit. */
    const struct quota_trial trial = quota_begin_trial(&space->quota);
    struct timer *timer = install_prepare(setting->clock, setting->key, spec, FORM_BARE, fault);
    quota_end_trial(&space->quota, trial);
    if (!timer)
        return NULL;
    if (spec->terms.jitter > 0)
        schedule_seed_jitter(timer);
    if (!quota_admits(&space->quota, trial, install_credit_for(old), fault) ||
        !schedule_begin(timer, spec, fault)) {
        install_discard(timer);
        return NULL;
    }
    if (timer_details(timer)->extras)
        begin_extras(timer, old);
    return timer;
}

/* A timer that only awaits clearing up must not be kept or updated in place of a new one. */
static bool is_abandoned(const struct timer *timer)
{
    const struct owner *owner = timer_annex(timer)->owner;
    return timer->clock->doomed || (owner && owner->is_closed);
}

/* Whether its work has yet to begin, and so will take in whatever has changed by then. */
static bool is_ahead(const struct timer *timer)
{
    const enum timer_state state = timer_state(timer);
    if (state == TIMER_WAITING)
        return !timer_job(timer)->has_begun && timer_job(timer)->state != JOB_ASSIGNED;
    return state != TIMER_DONE && state != TIMER_FAILED && timer_details(timer)->seq == 0;
}

static bool is_kept(const struct timer *old, const struct timer_spec *spec,
                    enum if_exists if_exists)
{
    if (if_exists != IF_EXISTS_ENSURE)
        return if_exists == IF_EXISTS_KEEP || (if_exists == IF_EXISTS_THROTTLE && is_ahead(old));
    const struct timer_spec current = timer_spec_of(old);
    return (spec_differences(&current, spec) & ~(PARAM_BIT(PAUSED) | SIMPLY_APPLIED)) == 0;
}

/* What `ensure` leaves as it is. */
static void carry_over(struct timer_spec *spec, const struct timer *old)
{
    spec->paused = old->paused;
    if (spec->queue.bytes && timer_policy(old) && !(spec->given & PARAM_BIT(HISTORY)))
        spec->job.history = timer_policy(old)->key.terms.history;
}

static bool look_up(struct setting *setting)
{
    struct space *space = setting->owner->space;
    const struct timer_spec *spec = setting->spec;
    setting->key = spec->name_hash ? (struct table_key){spec->name, spec->name_hash}
                                   : table_key(&space->timers, spec->name);
    if (!spec->name_hash)
        table_prefetch(&space->timers, setting->key.hash);
    setting->clock =
        spec->clock.bytes
            ? clock_find(space, spec->clock, "clock", setting->fault)
            : space->kernel_clocks[spec_needs_realtime(spec) ? KERNEL_REALTIME : KERNEL_BOOTTIME];
    if (!setting->clock)
        return false;
    setting->old = table_lookup(&space->timers, setting->key);
    return true;
}

/* Spells out the defaults that depend on the daemon. */
static void complete(struct timer_spec *spec, const struct clock *clock)
{
    spec->clock = clock_name(clock);
    spec->lifetime = clock_lifetime_of(clock, spec);
    if (clock->space->core->is_fleet && !(spec->given & PARAM_BIT(LEASE)))
        spec->job.lease = spec_usual_lease(spec->queue, true);
}

/* Gives the old timer once it has been dealt with, or a new one that is only prepared. A spec is
 * large, so it is copied into `copy` only if it must change. */
static struct timer *decide(struct setting *setting, struct timer_spec *copy,
                            enum if_exists if_exists, enum outcome *outcome)
{
    if (!look_up(setting))
        return NULL;
    struct timer *old = setting->old;
    if (!old || is_abandoned(old))
        if_exists = IF_EXISTS_REPLACE;
    if (if_exists == IF_EXISTS_ENSURE || setting->owner->space->core->is_fleet) {
        *copy = *setting->spec;
        complete(copy, setting->clock);
        setting->spec = copy;
    }
    if (if_exists == IF_EXISTS_UPDATE) {
        *outcome = OUTCOME_UPDATED;
        return update(setting);
    }
    if (!spec_check(setting->spec, setting->clock, setting->fault))
        return NULL;
    if (if_exists == IF_EXISTS_ERROR) {
        unsaved_await_timer(old);
        fault_set(setting->fault, FAULT_EXISTS, "name",
                  "timer \"%.*s\" exists already; cancel it first, or choose another if_exists",
                  TEXT_ARGS(setting->spec->name));
        return NULL;
    }
    if (if_exists == IF_EXISTS_ENSURE)
        carry_over(copy, old);
    if (is_kept(old, setting->spec, if_exists)) {
        *outcome = OUTCOME_KEPT;
        return keep(setting, if_exists);
    }
    *outcome = old ? OUTCOME_REPLACED : OUTCOME_CREATED;
    return prepare(setting);
}

struct timer *set_timer(struct owner *owner, const struct timer_spec *spec,
                        enum if_exists if_exists, enum outcome *outcome, struct fault *fault)
{
    struct setting setting = {.owner = owner, .spec = spec, .fault = fault};
    struct timer_spec copy;
    struct timer *timer = decide(&setting, &copy, if_exists, outcome);
    if (timer && timer != setting.old) {
        install_inherit(timer, setting.old);
        install_take_name(timer, setting.old, owner);
    }
    return timer;
}

bool set_forecast(struct owner *owner, const struct timer_spec *spec, enum if_exists if_exists,
                  struct forecast *forecast, struct fault *fault)
{
    struct setting setting = {.owner = owner, .spec = spec, .forecast = forecast, .fault = fault};
    struct timer_spec copy;
    struct timer *timer = decide(&setting, &copy, if_exists, &forecast->outcome);
    if (timer && timer != setting.old) {
        foretell(&setting, timer);
        install_discard(timer);
    }
    return timer != NULL;
}
