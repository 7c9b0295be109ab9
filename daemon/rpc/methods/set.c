/* timer.set. */
#include "daemon/core/requests/set.h"
#include "daemon/core/requests/core.h"
#include "daemon/core/state/schedule.h"
#include "daemon/rpc/methods/timer_args.h"
#include "daemon/rpc/tenant.h"

static void encode_ignored(struct buffer *out, uint64_t params)
{
    for (uint64_t left = params; left; left &= left - 1) {
        buffer_add(out, left == params ? TEXT("[") : TEXT(","));
        emit_string(out, timer_params[__builtin_ctzll(left)].name);
    }
    EMIT(out, "]");
}

static enum call_status answer(struct call *call, const struct forecast *result, uint64_t ignored)
{
    const struct text outcomes[] = {
        [OUTCOME_CREATED] = TEXT("\"created\""),
        [OUTCOME_REPLACED] = TEXT("\"replaced\""),
        [OUTCOME_UPDATED] = TEXT("\"updated\""),
        [OUTCOME_KEPT] = TEXT("\"kept\""),
    };
    EMIT(&call->out, "{\"id\":");
    if (result->id == 0)
        EMIT(&call->out, "null");
    else
        emit_unsigned(&call->out, result->id);
    FIELD(&call->out, "outcome", buffer_add, outcomes[result->outcome]);
    FIELD(&call->out, "remaining", encode_remaining, result->remaining);
    if (ignored && result->outcome == OUTCOME_UPDATED)
        FIELD(&call->out, "ignored", encode_ignored, ignored);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static uint64_t ignored_by_update(const struct timer *old, const struct timer_spec *spec)
{
    const struct timer_spec current = timer_spec_of(old);
    return spec_ignored(&current, spec);
}

static enum call_status set(struct call *call, const struct arguments *arguments)
{
    const enum if_exists if_exists =
        (enum if_exists)argument_number(arguments, TIMER_PARAM_IF_EXISTS);
    const bool compares = if_exists == IF_EXISTS_ENSURE || if_exists == IF_EXISTS_UPDATE;
    struct timer_spec spec = timer_spec_defaults;
    if (compares && argument_given(arguments, TIMER_PARAM_RRULE))
        timer_args_keep_anchor(
            table_find(&call->space->timers, argument_text(arguments, TIMER_PARAM_NAME)), &spec);
    if (!timer_args_read(call, arguments, &spec, core_now(call->space->core, KERNEL_REALTIME)))
        return CALL_REFUSED;
    /* The guess is wrong if the name has an escape, or is given twice. */
    if (spec.name.bytes == call->guessed_name.text.bytes)
        spec.name_hash = call->guessed_name.hash;
    const bool may_end_history = call->space->policies_with_history > 0 && spec.job.history == 0;
    const struct timer *old =
        compares || may_end_history ? table_find(&call->space->timers, spec.name) : NULL;
    audit_note_old(&call->session->tenant->audit, old);
    if (old && if_exists == IF_EXISTS_ENSURE)
        timer_args_match_payload(old, &spec);
    const uint64_t ignored =
        old && if_exists == IF_EXISTS_UPDATE ? ignored_by_update(old, &spec) : 0;

    struct forecast result;
    if (argument_number(arguments, TIMER_PARAM_DRY_RUN))
        return set_forecast(call->owner, &spec, if_exists, &result, &call->fault)
                   ? answer(call, &result, ignored)
                   : CALL_REFUSED;
    const struct timer *timer =
        set_timer(call->owner, &spec, if_exists, &result.outcome, &call->fault);
    if (!timer)
        return CALL_REFUSED;
    result.id = timer_id(timer);
    result.remaining = schedule_remaining(timer);
    return answer(call, &result, ignored);
}

const struct method set_methods[] = {
    {METHOD("timer.set", set), TAKING(timer_params), .is_held = true},
    {.handle = NULL},
};
