/* timer.edit: lays what was given over the timer's own params, and leaves the rest to the core. */
#include "daemon/core/requests/edit.h"
#include "daemon/core/requests/core.h"
#include "daemon/rpc/methods/timer_args.h"
#include "daemon/rpc/tenant.h"
#include "daemon/rpc/wire/payload.h"

enum {
    ID = TIMER_PARAM_COUNT,
    UNSET,
    IF_PAYLOAD
};

static const struct param edit_params[] = {
#define NUMBER_ROW(id, key, member, usual, ...) PARAM(key, __VA_ARGS__, .fallback = (usual)),
#define TEXT_ROW(id, key, member, ...) PARAM(key, __VA_ARGS__),
#define OWN_ROW(id, key, ...) PARAM(key, __VA_ARGS__),
#include "proto/timer_params.def"
    [ID] = PARAM("id", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER),
    [UNSET] = PARAM("unset", PARAM_ARRAY),
    [IF_PAYLOAD] = PARAM("if_payload", PARAM_JSON, .most = LIMIT_PAYLOAD_BYTES),
};

_Static_assert(COUNT_OF(edit_params) <= MOST_PARAMS, "no method has more");

#define FIXED_PARAMS                                                                               \
    (PARAM_BIT(CLOCK) | PARAM_BIT(LIFETIME) | PARAM_BIT(PAUSED) | PARAM_BIT(IF_EXISTS))

static bool check_none_fixed(uint64_t given, struct fault *fault)
{
    if (!(given & FIXED_PARAMS))
        return true;
    const int index = __builtin_ctzll(given & FIXED_PARAMS);
    const char *name = timer_params[index].name.bytes;
    if (index == TIMER_PARAM_IF_EXISTS)
        return REFUSE_PARAM(fault, name, "if_exists is only for timer.set");
    return REFUSE_PARAM(fault, name, "%s cannot be edited; %s", name,
                        index == TIMER_PARAM_PAUSED ? "pause or resume the timer"
                                                    : "set the timer again");
}

static uint64_t job_params(void)
{
    uint64_t params = 0;
    for (int index = 0; index < TIMER_PARAM_COUNT; index++)
        params |= (uint64_t)timer_params[index].needs_queue << index;
    return params;
}

/* The old params that cannot go with those that were given or unset. */
static uint64_t displaced_by(const struct arguments *arguments, uint64_t unset,
                             const struct timer_spec *old)
{
    const uint64_t given = arguments->given;
    /* A timer that has both `boot` and a period keeps each when the other changes. */
    const bool has_period = old->terms.every != NO_PERIOD || old->job.rest != NO_PERIOD;
    const uint64_t repeating = timer_params_with(TRAIT_REPEATS) &
                               ~(old->start == START_BOOT && has_period ? PARAM_BIT(BOOT) : 0);
    const bool begins_to_follow = (given & PARAM_BIT(FOLLOWS)) && !old->rare.texts.follows.bytes;
    const uint64_t own_firsts = START_PARAMS & ~timer_params_with(TRAIT_CALENDAR);
    const bool skips_no_more = (unset & PARAM_BIT(MISSED)) ||
                               ((given & PARAM_BIT(MISSED)) &&
                                argument_number(arguments, TIMER_PARAM_MISSED) != MISSED_SKIP);
    uint64_t displaced = 0;
    if ((given & START_PARAMS) || begins_to_follow)
        displaced |=
            START_PARAMS | (given & (PARAM_BIT(AFTER) | PARAM_BIT(AT)) ? 0 : PARAM_BIT(MAX_WAIT));
    if ((given & own_firsts) || begins_to_follow)
        displaced |= PARAM_BIT(START);
    if (given & PARAM_BIT(START))
        displaced |= PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(MAX_WAIT);
    if (given & repeating)
        displaced |= repeating;
    const uint64_t with_days = timer_params_with(TRAIT_CALENDAR) | PARAM_BIT(EVERY);
    const uint64_t old_days = old->calendar ? spec_start_param(old->start) : PARAM_BIT(EVERY);
    if ((((displaced | unset) & old_days) && !(given & with_days)) || (given & PARAM_BIT(BOOT)))
        displaced |= PARAM_BIT(EXCLUDE);
    if (unset & PARAM_BIT(QUEUE))
        displaced |= job_params();
    if (unset & PARAM_BIT(FAILURE_QUEUE))
        displaced |= PARAM_BIT(ALERT_AFTER) | PARAM_BIT(ALERT_EVERY) | PARAM_BIT(ALERT_RECOVERY);
    if (unset & PARAM_BIT(JITTER))
        displaced |= PARAM_BIT(FIXED_JITTER);
    return displaced | (skips_no_more ? PARAM_BIT(GRACE) : 0);
}

static void reset(struct timer_spec *spec, uint64_t params)
{
#define NUMBER_ROW(id, key, member, ...)                                                           \
    if (params & PARAM_BIT(id))                                                                    \
        spec->member = timer_spec_defaults.member;
#define TEXT_ROW NUMBER_ROW
#define OWN_ROW(...)
#include "proto/timer_params.def"
    if (params & PARAM_BIT(TZ))
        spec->zone = NULL;
    if (params & spec_start_param(spec->start)) {
        spec->start = START_EVERY;
        spec->first = 0;
        spec->expression = (struct text){0};
        spec->calendar = NULL;
    }
}

static bool read_changes(struct call *call, const struct arguments *arguments,
                         const struct timer *timer, struct timer_spec *spec)
{
    uint64_t unset;
    if (!check_none_fixed(arguments->given, &call->fault) ||
        !arguments_read_unset(arguments, UNSET,
                              ALL_TIMER_PARAMS &
                                  ~(FIXED_PARAMS | PARAM_BIT(NAME) | PARAM_BIT(DRY_RUN)),
                              &unset, &call->fault))
        return false;
    const bool had_dates = spec_needs_realtime(spec) || spec->terms.until != NEVER;
    const bool had_queue = spec->queue.bytes != NULL;
    reset(spec, unset | displaced_by(arguments, unset, spec));
    if (argument_given(arguments, TIMER_PARAM_RRULE))
        timer_args_keep_anchor(timer, spec);
    if (!timer_args_read(call, arguments, spec, core_now(call->space->core, KERNEL_REALTIME)))
        return false;
    const bool is_new_to_jobs =
        spec->queue.bytes && !had_queue && !argument_given(arguments, TIMER_PARAM_LEASE);
    if (spec->queue.bytes && (is_new_to_jobs || (unset & PARAM_BIT(LEASE))))
        spec->job.lease = spec_usual_lease(spec->queue, call->space->core->is_fleet);
    /* The zone goes with the last param that was read in it. */
    if (had_dates && !spec_needs_realtime(spec) && spec->terms.until == NEVER)
        spec->zone = NULL;
    return true;
}

static enum call_status edit_timer(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = timer_find(call->space, argument_text(arguments, TIMER_PARAM_NAME),
                                     (uint64_t)argument_number(arguments, ID), &call->fault);
    if (!timer)
        return CALL_REFUSED;
    if (argument_given(arguments, IF_PAYLOAD) &&
        !payload_equal(&call->space->core->seed, timer_payload(timer),
                       argument_text(arguments, IF_PAYLOAD)))
        return CALL_REFUSE(call, FAULT_BUSY, "if_payload",
                           "the timer's payload has changed since it was read; read it again");
    audit_note_old(&call->session->tenant->audit, timer);
    struct timer_spec spec = timer_spec_of(timer);
    struct edit edit;
    if (!read_changes(call, arguments, timer, &spec))
        return CALL_REFUSED;
    timer_args_match_payload(timer, &spec);
    if (!edit_prepare(&edit, call->owner, timer, &spec, &call->fault))
        return CALL_REFUSED;
    encode_timer(&call->out, edit.draft);
    const bool fits = call_check_room(call, NULL);
    (fits && !argument_number(arguments, TIMER_PARAM_DRY_RUN) ? edit_commit : edit_discard)(&edit);
    return fits ? CALL_ANSWERED : CALL_REFUSED;
}

const struct method edit_methods[] = {
    {METHOD("timer.edit", edit_timer), TAKING(edit_params), .is_held = true},
    {.handle = NULL},
};
