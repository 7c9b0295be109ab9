/* The methods on a timer that exists, or on all that match a pattern. */
#include "daemon/core/control.h"
#include "daemon/rpc/methods/call.h"
#include "proto/name.h"

enum {
    NAME,
    ID,
    MATCH,
    BY = MATCH
};

#define NAME_PARAM [NAME] = PARAM("name", PARAM_NAME, .is_required = true)
#define ID_PARAM [ID] = PARAM("id", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER)

static const struct param one_params[] = {NAME_PARAM, ID_PARAM};

static const struct param many_params[] = {
    [NAME] = PARAM("name", PARAM_NAME),
    ID_PARAM,
    [MATCH] = PARAM("match", PARAM_PATTERN),
};

static const struct param shift_params[] = {
    NAME_PARAM,
    ID_PARAM,
    [BY] = PARAM("by", PARAM_SIGNED_DURATION, .is_required = true),
};

static struct timer *find(struct call *call, const struct arguments *arguments, int name)
{
    return timer_find(call->space, argument_text(arguments, name),
                      (uint64_t)argument_number(arguments, ID), &call->fault);
}

static enum call_status apply_to_one(struct call *call, struct timer *timer,
                                     enum sweep_action action)
{
    bool changed = true;
    if (action == SWEEP_CANCEL)
        timer_cancel(timer);
    else if (!control_set_paused(timer, action == SWEEP_PAUSE, &changed, &call->fault))
        return CALL_REFUSED;
    return call_answer_count(call, changed);
}

static enum call_status apply(struct call *call, const struct arguments *arguments,
                              enum sweep_action action)
{
    const bool is_pattern = argument_given(arguments, MATCH);
    if (!arguments_exclude(arguments, NAME, MATCH, &call->fault) ||
        !arguments_exclude(arguments, MATCH, ID, &call->fault))
        return CALL_REFUSED;
    if (!is_pattern && !argument_given(arguments, NAME))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "name",
                           "give the timer's name, or a pattern as match");
    if (is_pattern && pattern_has_wildcard(argument_text(arguments, MATCH))) {
        sweep_begin_pattern(&call->task.sweep, call->space, action,
                            argument_text(arguments, MATCH));
        return call_sweep(call);
    }

    struct timer *timer = find(call, arguments, is_pattern ? MATCH : NAME);
    if (timer)
        return apply_to_one(call, timer, action);
    /* It may be absent only through a removal that a crash would undo. */
    space_await_removals(call->space);
    return is_pattern || action == SWEEP_CANCEL ? call_answer_count(call, 0) : CALL_REFUSED;
}

static enum call_status cancel(struct call *call, const struct arguments *arguments)
{
    return apply(call, arguments, SWEEP_CANCEL);
}

static enum call_status pause_timers(struct call *call, const struct arguments *arguments)
{
    return apply(call, arguments, SWEEP_PAUSE);
}

static enum call_status resume(struct call *call, const struct arguments *arguments)
{
    return apply(call, arguments, SWEEP_RESUME);
}

/* `timer` is NULL if the call was refused. */
static enum call_status answer_timer(struct call *call, const struct timer *timer)
{
    if (!timer)
        return CALL_REFUSED;
    encode_timer(&call->out, timer);
    return CALL_ANSWERED;
}

static enum call_status get(struct call *call, const struct arguments *arguments)
{
    return answer_timer(call, find(call, arguments, NAME));
}

static enum call_status restart(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find(call, arguments, NAME);
    return answer_timer(call, timer && control_restart(timer, &call->fault) ? timer : NULL);
}

static enum call_status shift(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find(call, arguments, NAME);
    const nanos by = argument_number(arguments, BY);
    return answer_timer(call, timer && control_shift(timer, by, &call->fault) ? timer : NULL);
}

static enum call_status trigger(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find(call, arguments, NAME);
    return timer && control_trigger(timer, &call->fault) ? call_answer_count(call, 1)
                                                         : CALL_REFUSED;
}

const struct method timer_methods[] = {
    {METHOD("timer.cancel", cancel), TAKING(many_params), .is_held = true},
    {METHOD("timer.pause", pause_timers), TAKING(many_params), .is_held = true},
    {METHOD("timer.resume", resume), TAKING(many_params), .is_held = true},
    {METHOD("timer.restart", restart), TAKING(one_params), .is_held = true},
    {METHOD("timer.shift", shift), TAKING(shift_params), .is_held = true},
    {METHOD("timer.trigger", trigger), TAKING(one_params), .is_held = true},
    {METHOD("timer.get", get), TAKING(one_params)},
    {.handle = NULL},
};
