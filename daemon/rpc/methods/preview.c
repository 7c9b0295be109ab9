/* schedule.preview: the next dates of a timer, or of a schedule that is read as timer.set would. */
#include <stdlib.h>

#include "daemon/core/requests/core.h"
#include "daemon/core/requests/outlook.h"
#include "daemon/rpc/methods/timer_args.h"

enum {
    NAME,
    AFTER,
    AT,
    EVERY,
    CRON,
    CALENDAR,
    RRULE,
    BOOT,
    EXCLUDE,
    TZ,
    TIMES,
    START,
    UNTIL,
    JITTER,
    FIXED_JITTER,
    FROM,
    COUNT
};

static const struct param preview_params[] = {
    [NAME] = PARAM("name", PARAM_NAME),
    [AFTER] = PARAM("after", PARAM_DURATION),
    [AT] = PARAM("at", PARAM_INSTANT),
    [EVERY] = PARAM("every", PARAM_DURATION),
    [CRON] = PARAM("cron", PARAM_LINES),
    [CALENDAR] = PARAM("calendar", PARAM_LINES),
    [RRULE] = PARAM("rrule", PARAM_LINES),
    [BOOT] = PARAM("boot", PARAM_DURATION),
    [EXCLUDE] = PARAM("exclude", PARAM_LINES),
    [TZ] = PARAM("tz", PARAM_STRING),
    [TIMES] = PARAM("times", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER),
    [START] = PARAM("start", PARAM_INSTANT),
    [UNTIL] = PARAM("until", PARAM_INSTANT),
    [JITTER] = PARAM("jitter", PARAM_DURATION),
    [FIXED_JITTER] = PARAM("fixed_jitter", PARAM_BOOLEAN),
    [FROM] = PARAM("from", PARAM_INSTANT),
    [COUNT] = PARAM("count", PARAM_INTEGER, .least = 1, .most = LIMIT_PREVIEW_COUNT, .fallback = 5),
};

/* The same arguments, by their places in timer.set. */
static void translate(const struct arguments *arguments, struct arguments *timer)
{
    *timer = (struct arguments){.params = timer_params};
    for (int index = 0; index < FROM; index++) {
        int id = 0;
        while (!text_equal(timer_params[id].name, preview_params[index].name))
            id++;
        timer->given |= (uint64_t)argument_given(arguments, index) << id;
        timer->values[id] = arguments->values[index];
    }
}

static bool read_bounds(struct call *call, const struct arguments *arguments,
                        const struct zone *zone, nanos *from)
{
    nanos *until = &call->task.previewing.until;
    *from = core_now(call->space->core, KERNEL_REALTIME);
    *until = NEVER - 1;
    return (!argument_given(arguments, FROM) || call_instant(call, arguments, FROM, zone, from)) &&
           (!argument_given(arguments, UNTIL) || call_instant(call, arguments, UNTIL, zone, until));
}

static struct outlook *look_at_timer(struct call *call, const struct arguments *arguments)
{
    for (int index = AFTER; index < FROM; index++)
        if (index != TZ && index != UNTIL &&
            !arguments_exclude(arguments, NAME, index, &call->fault))
            return NULL;
    const struct timer *timer =
        timer_find(call->space, argument_text(arguments, NAME), 0, &call->fault);
    if (!timer)
        return NULL;
    const struct zone *zone = timer_annex(timer)->zone;
    if (!zone || argument_given(arguments, TZ))
        zone = call_zone(call, arguments, TZ);
    nanos from;
    return zone && read_bounds(call, arguments, zone, &from)
               ? outlook_of_timer(timer, from, &call->fault)
               : NULL;
}

static struct outlook *look_at_schedule(struct call *call, const struct arguments *arguments,
                                        struct arguments *given)
{
    if (argument_number(arguments, FIXED_JITTER) && !argument_given(arguments, NAME))
        return (void)REFUSE_PARAM(&call->fault, "name",
                                  "fixed_jitter is drawn from the timer's name; give name too"),
               NULL;
    /* Without these, the schedule has no use for a zone, and `until` only ends the list. */
    if (!(given->given & timer_params_with(TRAIT_REALTIME)))
        given->given &= ~(PARAM_BIT(TZ) | PARAM_BIT(UNTIL));
    struct timer_spec spec = timer_spec_defaults;
    const struct zone *zone = call_zone(call, arguments, TZ);
    nanos from;
    if (!zone || !read_bounds(call, arguments, zone, &from) ||
        !timer_args_read(call, given, &spec, from) ||
        (spec.zone && !read_bounds(call, arguments, spec.zone, &from)))
        return NULL;
    return outlook_of_spec(call->space, &spec, from, &call->fault);
}

static enum call_status step_preview(struct call *call)
{
    struct previewing *task = &call->task.previewing;
    const nanos next = task->left-- > 0 ? outlook_next(call->owned) : NEVER;
    if (next > task->until) {
        EMIT(&call->out, "]}");
        return CALL_ANSWERED;
    }
    if (task->has_items)
        EMIT(&call->out, ",");
    task->has_items = true;
    emit_seconds(&call->out, next);
    return CALL_CONTINUES;
}

static enum call_status preview(struct call *call, const struct arguments *arguments)
{
    struct arguments given;
    translate(arguments, &given);
    const bool has_schedule = given.given & timer_params_with(TRAIT_SCHEDULE);
    if (!has_schedule && !argument_given(arguments, NAME))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "cron",
                           "schedule.preview needs cron or calendar, another schedule, or the name "
                           "of a timer");
    call->task.previewing = (struct previewing){.left = argument_number(arguments, COUNT)};
    struct outlook *outlook =
        has_schedule ? look_at_schedule(call, arguments, &given) : look_at_timer(call, arguments);
    if (!outlook)
        return CALL_REFUSED;
    free(call->owned);
    call->owned = outlook;
    EMIT(&call->out, "{\"times\":[");
    return call_continue(call, step_preview);
}

const struct method preview_methods[] = {
    {METHOD("schedule.preview", preview), TAKING(preview_params)},
    {.handle = NULL},
};
