/* timer.set, and schedule.preview, which reads a calendar the same way. */
#include <jansson.h>

#include "daemon/core/set.h"
#include "daemon/rpc/methods/call.h"
#include "daemon/rpc/service.h"

/* The calendar's three come first, so that both methods have them at the same indexes. */
enum {
    CRON,
    CALENDAR,
    TZ,
    CALENDAR_PARAM_COUNT
};

#define CALENDAR_PARAMS                                                                            \
    [CRON] = PARAM("cron", PARAM_STRING), [CALENDAR] = PARAM("calendar", PARAM_STRING),            \
    [TZ] = PARAM("tz", PARAM_STRING)

enum {
    NAME = CALENDAR_PARAM_COUNT,
    AFTER,
    AT,
    EVERY,
    LIFETIME,
    PAYLOAD,
    IF_EXISTS,
    TIMES,
    UNTIL,
    CLOCK,
    MISSED,
    GRACE,
    JITTER,
    PRIORITY,
    PAUSED,
    RETAIN,
    QUEUE,
    LEASE,
    ATTEMPTS,
    BACKOFF,
};

static const struct param set_params[] = {
    CALENDAR_PARAMS,
    [NAME] = PARAM("name", PARAM_NAME, .is_required = true),
    [AFTER] = PARAM("after", PARAM_DURATION),
    [AT] = PARAM("at", PARAM_INSTANT),
    [EVERY] = PARAM("every", PARAM_DURATION, .fallback = NO_PERIOD),
    [LIFETIME] =
        PARAM("lifetime", PARAM_WORD, .words = lifetime_words, .fallback = LIFETIME_DEFAULT),
    [PAYLOAD] = PARAM("payload", PARAM_JSON, .most = LIMIT_PAYLOAD_BYTES),
    [IF_EXISTS] = PARAM("if_exists", PARAM_WORD, .words = if_exists_words),
    [TIMES] = PARAM("times", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER),
    [UNTIL] = PARAM("until", PARAM_INSTANT),
    [CLOCK] = PARAM("clock", PARAM_NAME),
    [MISSED] = PARAM("missed", PARAM_WORD, .words = missed_words),
    [GRACE] = PARAM("grace", PARAM_DURATION, .fallback = DEFAULT_GRACE),
    [JITTER] = PARAM("jitter", PARAM_DURATION),
    [PRIORITY] = PARAM("priority", PARAM_INTEGER, .least = INT8_MIN, .most = INT8_MAX),
    [PAUSED] = PARAM("paused", PARAM_BOOLEAN),
    [RETAIN] = PARAM("retain", PARAM_DURATION),
    [QUEUE] = PARAM("queue", PARAM_NAME),
    [LEASE] = PARAM("lease", PARAM_DURATION, .least = MILLISECOND, .fallback = DEFAULT_LEASE),
    [ATTEMPTS] =
        PARAM("attempts", PARAM_INTEGER, .most = LIMIT_EXACT_INTEGER, .fallback = DEFAULT_ATTEMPTS),
    [BACKOFF] = PARAM("backoff", PARAM_DURATION, .fallback = DEFAULT_BACKOFF),
};

_Static_assert(COUNT_OF(set_params) <= MOST_PARAMS, "the longest table must fit");

static bool has_calendar(const struct arguments *arguments)
{
    return argument_given(arguments, CRON) || argument_given(arguments, CALENDAR);
}

static int calendar_index(const struct arguments *arguments)
{
    return argument_given(arguments, CRON) ? CRON : CALENDAR;
}

/* A zone at the end of the expression takes the place of `zone`. */
static bool read_calendar(struct call *call, const struct arguments *arguments,
                          struct calendar *calendar, const struct zone **zone)
{
    struct fault *fault = &call->fault;
    const int index = calendar_index(arguments);
    const struct text expression = argument_text(arguments, index);
    struct text own_zone = {0};
    if (!arguments_exclude(arguments, CRON, CALENDAR, fault))
        return false;
    const bool parsed = index == CRON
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
    if (!arguments_exclude(arguments, AFTER, AT, fault))
        return false;
    for (int index = AFTER; has_calendar(arguments) && index <= EVERY; index++)
        if (!arguments_exclude(arguments, calendar_index(arguments), index, fault))
            return false;
    for (int index = LEASE; !argument_given(arguments, QUEUE) && index <= BACKOFF; index++)
        if (argument_given(arguments, index))
            return REFUSE_PARAM(fault, argument_name(arguments, index),
                                "%s is for jobs, and needs a queue",
                                argument_name(arguments, index));
    if (argument_given(arguments, TZ) && !has_calendar(arguments) &&
        !argument_given(arguments, AT) && !argument_given(arguments, UNTIL) &&
        !text_equal(argument_text(arguments, TZ), TEXT("local")))
        return REFUSE_PARAM(fault, "tz", "tz applies only to cron, calendar, at and until");
    return true;
}

static bool read_dates(struct call *call, const struct arguments *arguments,
                       struct timer_spec *spec, struct calendar *calendar)
{
    if (argument_given(arguments, TZ) || has_calendar(arguments)) {
        spec->zone = call_zone(call, arguments, TZ);
        if (!spec->zone)
            return false;
    }
    if (has_calendar(arguments)) {
        spec->start = argument_given(arguments, CRON) ? START_CRON : START_CALENDAR;
        spec->expression = argument_text(arguments, calendar_index(arguments));
        spec->calendar = calendar;
        if (!read_calendar(call, arguments, calendar, &spec->zone))
            return false;
    } else if (argument_given(arguments, AT)) {
        spec->start = START_AT;
        if (!call_instant(call, arguments, AT, spec->zone, &spec->first))
            return false;
    }
    return !argument_given(arguments, UNTIL) ||
           call_instant(call, arguments, UNTIL, spec->zone, &spec->terms.until);
}

static bool is_same_json(struct text a, struct text b)
{
    /* Both are compact and in shortest form, so only the order of keys can differ. */
    if (a.length != b.length || !memchr(a.bytes, '{', a.length))
        return false;
    json_t *one = json_loadb(a.bytes, a.length, JSON_ALLOW_NUL, NULL);
    json_t *other = json_loadb(b.bytes, b.length, JSON_ALLOW_NUL, NULL);
    const bool is_same = json_equal(one, other);
    json_decref(one);
    json_decref(other);
    return is_same;
}

/* The core compares payloads as bytes, so `ensure` hands it the old bytes if they mean the same. */
static void match_old_payload(struct call *call, struct timer_spec *spec)
{
    const struct timer *old = table_find(&call->space->timers, spec->name);
    const struct text payload = old ? timer_details(old)->payload : (struct text){0};
    if (payload.bytes && !text_equal(payload, spec->payload) &&
        is_same_json(payload, spec->payload))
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
    const enum if_exists if_exists = (enum if_exists)argument_number(arguments, IF_EXISTS);
    struct calendar calendar;
    struct timer_spec spec = {
        .name = argument_text(arguments, NAME),
        .clock = argument_text(arguments, CLOCK),
        .payload = argument_text(arguments, PAYLOAD),
        .start = argument_given(arguments, AFTER) ? START_AFTER : START_EVERY,
        .first = argument_number(arguments, AFTER),
        .terms.every = argument_number(arguments, EVERY),
        .terms.times = (uint64_t)argument_number(arguments, TIMES),
        .terms.until = NEVER,
        .terms.grace = argument_number(arguments, GRACE),
        .terms.jitter = argument_number(arguments, JITTER),
        .terms.retain = argument_number(arguments, RETAIN),
        .missed = (enum missed)argument_number(arguments, MISSED),
        .lifetime = (enum lifetime)argument_number(arguments, LIFETIME),
        .priority = (int8_t)argument_number(arguments, PRIORITY),
        .paused = argument_number(arguments, PAUSED),
        .queue = argument_text(arguments, QUEUE),
        .job.lease = argument_number(arguments, LEASE),
        .job.backoff = argument_number(arguments, BACKOFF),
        .job.attempts = (uint64_t)argument_number(arguments, ATTEMPTS),
    };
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
    FROM = CALENDAR_PARAM_COUNT,
    COUNT
};

static const struct param preview_params[] = {
    CALENDAR_PARAMS,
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
    if (!has_calendar(arguments))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "cron",
                           "schedule.preview needs cron or calendar");
    task->zone = call_zone(call, arguments, TZ);
    if (!task->zone || !read_calendar(call, arguments, &task->calendar, &task->zone) ||
        (argument_given(arguments, FROM) &&
         !call_instant(call, arguments, FROM, task->zone, &from)))
        return CALL_REFUSED;

    const int index = calendar_index(arguments);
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
    {METHOD("timer.set", set), TAKING(set_params), .is_held = true},
    {METHOD("schedule.preview", preview), TAKING(preview_params)},
    {.handle = NULL},
};
