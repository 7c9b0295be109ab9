/* The methods on one clock. */
#include "daemon/core/requests/sweep.h"
#include "daemon/rpc/methods/call.h"

enum {
    NAME,
    SCALE,
    MANUAL,
    PAUSED,
    LIFETIME
};

enum {
    DELTA = NAME + 1,
    FRAME
};

#define NAME_PARAM [NAME] = PARAM("name", PARAM_NAME, .is_required = true)
#define SCALE_RANGE PARAM_SCALE, .least = SCALE_MIN, .most = SCALE_MAX

static const struct param name_params[] = {NAME_PARAM};

static const struct param create_params[] = {
    NAME_PARAM,
    [SCALE] = PARAM("scale", SCALE_RANGE, .fallback = SCALE_ONE),
    [MANUAL] = PARAM("manual", PARAM_BOOLEAN),
    [PAUSED] = PARAM("paused", PARAM_BOOLEAN),
    [LIFETIME] =
        PARAM("lifetime", PARAM_WORD, .words = lifetime_words, .fallback = LIFETIME_DURABLE),
};

static const struct param scale_params[] = {
    NAME_PARAM,
    [SCALE] = PARAM("scale", SCALE_RANGE, .is_required = true),
};

static const struct param tick_params[] = {
    NAME_PARAM,
    [DELTA] = PARAM("delta", PARAM_FINE_DURATION, .is_required = true),
    [FRAME] = PARAM("frame", PARAM_INTEGER, .most = LIMIT_EXACT_INTEGER, .fallback = NO_FRAME),
};

static struct clock *find(struct call *call, const struct arguments *arguments)
{
    return clock_find(call->space, argument_text(arguments, NAME), "name", &call->fault);
}

/* `clock` is NULL if the call was refused. */
static enum call_status answer_clock(struct call *call, const struct clock *clock)
{
    if (!clock)
        return CALL_REFUSED;
    encode_clock(&call->out, clock);
    return CALL_ANSWERED;
}

static enum call_status create(struct call *call, const struct arguments *arguments)
{
    const struct clock_spec spec = {
        .name = argument_text(arguments, NAME),
        .manual = argument_number(arguments, MANUAL),
        .paused = argument_number(arguments, PAUSED),
        .scale = argument_number(arguments, SCALE),
        .lifetime = (enum lifetime)argument_number(arguments, LIFETIME),
    };
    return answer_clock(call, clock_create(call->owner, &spec, &call->fault));
}

static enum call_status get(struct call *call, const struct arguments *arguments)
{
    return answer_clock(call, find(call, arguments));
}

static enum call_status set_paused(struct call *call, const struct arguments *arguments)
{
    struct clock *clock = find(call, arguments);
    const bool paused = call->method->variant;
    return answer_clock(call,
                        clock && clock_set_paused(clock, paused, &call->fault) ? clock : NULL);
}

static enum call_status scale_clock(struct call *call, const struct arguments *arguments)
{
    struct clock *clock = find(call, arguments);
    const int64_t scale = argument_number(arguments, SCALE);
    return answer_clock(call, clock && clock_set_scale(clock, scale, &call->fault) ? clock : NULL);
}

static enum call_status step_tick(struct call *call)
{
    struct tick *tick = &call->task.tick;
    if (tick_is_blocked(tick))
        return CALL_IS_BLOCKED;
    if (tick_step(tick))
        return CALL_CONTINUES;
    OPEN(&call->out, "now", emit_seconds, tick->now);
    FIELD(&call->out, "frame", encode_frame, tick->frame);
    FIELD(&call->out, "fired", emit_unsigned, tick->fired);
    FIELD(&call->out, "duplicate", emit_boolean, tick->duplicate);
    if (tick->skipped_frames > 0)
        FIELD(&call->out, "skipped_frames", emit_integer, tick->skipped_frames);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static enum call_status tick_clock(struct call *call, const struct arguments *arguments)
{
    struct clock *clock = find(call, arguments);
    if (!clock || !tick_begin(&call->task.tick, clock, arguments->values[DELTA].fine,
                              argument_number(arguments, FRAME), &call->fault))
        return CALL_REFUSED;
    return call_continue(call, step_tick);
}

static enum call_status delete_clock(struct call *call, const struct arguments *arguments)
{
    struct clock *clock = find(call, arguments);
    if (!clock)
        space_await_removals(call->space);
    if (!clock || !sweep_begin_clock_delete(&call->task.sweep, clock, &call->fault))
        return CALL_REFUSED;
    return call_sweep(call);
}

const struct method clock_methods[] = {
    {METHOD("clock.tick", tick_clock), TAKING(tick_params)},
    {METHOD("clock.create", create), TAKING(create_params), .is_held = true},
    {METHOD("clock.pause", set_paused), TAKING(name_params), .variant = true, .is_held = true},
    {METHOD("clock.resume", set_paused), TAKING(name_params), .variant = false, .is_held = true},
    {METHOD("clock.scale", scale_clock), TAKING(scale_params), .is_held = true},
    {METHOD("clock.delete", delete_clock), TAKING(name_params), .variant = SWEEP_CANCEL,
     .is_held = true},
    {METHOD("clock.get", get), TAKING(name_params)},
    {.handle = NULL},
};
