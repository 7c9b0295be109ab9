/* timer.set, and schedule.preview, which reads a calendar the same way. */
#include "daemon/core/set.h"
#include "daemon/rpc/methods/call.h"
#include "daemon/rpc/service.h"
#include "daemon/rpc/wire/likeness.h"

/* Both methods have `calendar` right after `cron`, whose index these take. */
_Static_assert(TIMER_PARAM_CALENDAR == TIMER_PARAM_CRON + 1, "calendar must follow cron");

static bool has_calendar(const struct arguments *arguments, int cron)
{
    return argument_given(arguments, cron) || argument_given(arguments, cron + 1);
}

static int calendar_index(const struct arguments *arguments, int cron)
{
    return argument_given(arguments, cron) ? cron : cron + 1;
}

/* A zone at the end of the expression takes the place of `zone`. */
static bool read_calendar(struct call *call, const struct arguments *arguments, int cron,
                          struct calendar *calendar, const struct zone **zone)
{
    struct fault *fault = &call->fault;
    const int index = calendar_index(arguments, cron);
    const struct text expression = argument_text(arguments, index);
    struct text own_zone = {0};
    if (!arguments_exclude(arguments, cron, cron + 1, fault))
        return false;
    const bool parsed = index == cron
                            ? calendar_parse_cron(expression, calendar, fault)
                            : calendar_parse_systemd(expression, calendar, &own_zone, fault);
    if (parsed && own_zone.bytes)
        *zone = zones_get(call->service->options.zones, own_zone, fault);
    if (parsed && *zone)
        return true;
    fault_blame(fault, argument_name(arguments, index));
    return false;
}

/* What the core cannot judge, because it is not told which params were given. */
static bool check_together(const struct arguments *arguments, struct fault *fault)
{
    const bool is_calendar = has_calendar(arguments, TIMER_PARAM_CRON);
    if (!arguments_exclude(arguments, TIMER_PARAM_AFTER, TIMER_PARAM_AT, fault))
        return false;
    for (int index = TIMER_PARAM_AFTER; is_calendar && index <= TIMER_PARAM_EVERY; index++)
        if (!arguments_exclude(arguments, calendar_index(arguments, TIMER_PARAM_CRON), index,
                               fault))
            return false;
    for (uint64_t left = arguments->given & PARAM_BIT(QUEUE) ? 0 : arguments->given; left;
         left &= left - 1) {
        const struct param *param = &timer_params[__builtin_ctzll(left)];
        if (param->needs_queue)
            return REFUSE_PARAM(fault, param->name.bytes, "%s is for jobs, and needs a queue",
                                param->name.bytes);
    }
    if (argument_given(arguments, TIMER_PARAM_TZ) && !is_calendar &&
        !(arguments->given & (PARAM_BIT(AT) | PARAM_BIT(UNTIL))) &&
        !text_equal(argument_text(arguments, TIMER_PARAM_TZ), TEXT("local")))
        return REFUSE_PARAM(fault, "tz", "tz applies only to cron, calendar, at and until");
    return true;
}

/* Copies in the params that need no more than decoding. An instant also needs its zone. */
static void read_members(const struct arguments *arguments, struct timer_spec *spec)
{
    for (uint64_t left = arguments->given & ~PARAM_BIT(UNTIL); left; left &= left - 1) {
        const int index = __builtin_ctzll(left);
        const union argument *value = &arguments->values[index];
        switch (index) {
#define NUMBER_ROW(id, key, member, ...)                                                           \
    case TIMER_PARAM_##id:                                                                         \
        spec->member = (__typeof__(spec->member))value->number;                                    \
        break;
#define TEXT_ROW(id, key, member, ...)                                                             \
    case TIMER_PARAM_##id:                                                                         \
        spec->member = value->text;                                                                \
        break;
#define OWN_ROW(...)
#include "proto/timer_params.def"
        default:
            break;
        }
    }
}

static bool read_dates(struct call *call, const struct arguments *arguments,
                       struct timer_spec *spec, struct calendar *calendar)
{
    const bool is_calendar = has_calendar(arguments, TIMER_PARAM_CRON);
    if (argument_given(arguments, TIMER_PARAM_TZ) || is_calendar) {
        spec->zone = call_zone(call, arguments, TIMER_PARAM_TZ);
        if (!spec->zone)
            return false;
    }
    if (is_calendar) {
        spec->start = argument_given(arguments, TIMER_PARAM_CRON) ? START_CRON : START_CALENDAR;
        spec->expression = argument_text(arguments, calendar_index(arguments, TIMER_PARAM_CRON));
        spec->calendar = calendar;
        if (!read_calendar(call, arguments, TIMER_PARAM_CRON, calendar, &spec->zone))
            return false;
    } else if (argument_given(arguments, TIMER_PARAM_AT)) {
        spec->start = START_AT;
        if (!call_instant(call, arguments, TIMER_PARAM_AT, spec->zone, &spec->first))
            return false;
    } else if (argument_given(arguments, TIMER_PARAM_AFTER)) {
        spec->start = START_AFTER;
        spec->first = argument_number(arguments, TIMER_PARAM_AFTER);
    }
    return !argument_given(arguments, TIMER_PARAM_UNTIL) ||
           call_instant(call, arguments, TIMER_PARAM_UNTIL, spec->zone, &spec->terms.until);
}

/* The core compares payloads as bytes, so `ensure` hands it the old bytes if they mean the same. */
static void match_old_payload(struct call *call, struct timer_spec *spec)
{
    const struct timer *old = table_find(&call->space->timers, spec->name);
    const struct text payload = old ? timer_payload(old) : (struct text){0};
    if (payload.bytes && !text_equal(payload, spec->payload) &&
        likeness_is_same(&call->space->core->seed, payload, spec->payload))
        spec->payload = payload;
}

static enum call_status set(struct call *call, const struct arguments *arguments)
{
    const struct text outcomes[] = {
        [OUTCOME_CREATED] = TEXT("\"created\""),
        [OUTCOME_REPLACED] = TEXT("\"replaced\""),
        [OUTCOME_UPDATED] = TEXT("\"updated\""),
        [OUTCOME_KEPT] = TEXT("\"kept\""),
    };
    const enum if_exists if_exists =
        (enum if_exists)argument_number(arguments, TIMER_PARAM_IF_EXISTS);
    struct calendar calendar;
    struct timer_spec spec = timer_spec_defaults;
    read_members(arguments, &spec);
    if (!check_together(arguments, &call->fault) || !read_dates(call, arguments, &spec, &calendar))
        return CALL_REFUSED;
    if (if_exists == IF_EXISTS_ENSURE && spec.payload.bytes)
        match_old_payload(call, &spec);

    enum outcome outcome;
    const struct timer *timer = set_timer(call->owner, &spec, if_exists, &outcome, &call->fault);
    if (!timer)
        return CALL_REFUSED;
    EMIT(&call->out, "{\"id\":");
    emit_unsigned(&call->out, timer_id(timer));
    FIELD(&call->out, "outcome", buffer_add, outcomes[outcome]);
    FIELD(&call->out, "remaining", encode_remaining, timer);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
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
    if (!has_calendar(arguments, CRON))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "cron",
                           "schedule.preview needs cron or calendar");
    task->zone = call_zone(call, arguments, TZ);
    if (!task->zone || !read_calendar(call, arguments, CRON, &task->calendar, &task->zone) ||
        (argument_given(arguments, FROM) &&
         !call_instant(call, arguments, FROM, task->zone, &from)))
        return CALL_REFUSED;

    const int index = calendar_index(arguments, CRON);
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
