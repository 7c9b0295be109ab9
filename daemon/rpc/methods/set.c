/* timer.set, and schedule.preview, which reads a calendar the same way. */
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
    struct calendar calendar;
    struct timer_spec spec = timer_spec_defaults;
    if (!timer_args_read(call, arguments, &spec, &calendar))
        return CALL_REFUSED;
    const bool compares = if_exists == IF_EXISTS_ENSURE || if_exists == IF_EXISTS_UPDATE;
    const bool may_end_history = call->space->queues.count > 0 && spec.job.history == 0;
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

enum {
    CRON,
    CALENDAR,
    TZ,
    FROM,
    COUNT
};

static const struct param preview_params[] = {
    [CRON] = PARAM("cron", PARAM_STRING),
    [CALENDAR] = PARAM("calendar", PARAM_STRING),
    [TZ] = PARAM("tz", PARAM_STRING),
    [FROM] = PARAM("from", PARAM_INSTANT),
    [COUNT] = PARAM("count", PARAM_INTEGER, .least = 1, .most = LIMIT_PREVIEW_COUNT, .fallback = 5),
};

static enum call_status step_preview(struct call *call)
{
    struct previewing *task = &call->task.previewing;
    emit_seconds(&call->out, task->next);
    task->next = --task->left > 0 ? calendar_next(&task->calendar, task->zone, task->next) : NEVER;
    buffer_add(&call->out, task->next == NEVER ? TEXT("]}") : TEXT(","));
    return task->next == NEVER ? CALL_ANSWERED : CALL_CONTINUES;
}

static enum call_status preview(struct call *call, const struct arguments *arguments)
{
    struct previewing *task = &call->task.previewing;
    nanos from = core_now(call->space->core, KERNEL_REALTIME);
    const int index = argument_given(arguments, CRON) ? CRON : CALENDAR;
    if (!argument_given(arguments, index))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "cron",
                           "schedule.preview needs cron or calendar");
    struct timer_spec spec = {.start = index == CRON ? START_CRON : START_CALENDAR,
                              .expression = argument_text(arguments, index),
                              .zone = call_zone(call, arguments, TZ)};
    if (!spec.zone || !arguments_exclude(arguments, CRON, CALENDAR, &call->fault) ||
        !timer_args_parse_calendar(call, &spec, &task->calendar) ||
        (argument_given(arguments, FROM) && !call_instant(call, arguments, FROM, spec.zone, &from)))
        return CALL_REFUSED;

    task->zone = spec.zone;
    task->left = argument_number(arguments, COUNT);
    task->next = calendar_next(&task->calendar, task->zone, from);
    if (task->next == NEVER)
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, argument_name(arguments, index),
                           "\"%.*s\" can never fire again: it has no date after %s",
                           TEXT_ARGS(text_excerpt(argument_text(arguments, index))),
                           argument_given(arguments, FROM) ? "from" : "now");
    EMIT(&call->out, "{\"times\":[");
    return call_continue(call, step_preview);
}

const struct method set_methods[] = {
    {METHOD("timer.set", set), TAKING(timer_params), .is_held = true},
    {METHOD("schedule.preview", preview), TAKING(preview_params)},
    {.handle = NULL},
};
