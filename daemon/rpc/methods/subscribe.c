/* subscribe and unsubscribe. A list of patterns can be long, so both go a pattern at a time. */
#include "daemon/rpc/session.h"
#include "daemon/rpc/tenant.h"

enum {
    MATCH,
    CHANGES,
    SINCE,
    RESUME,
    RUNS
};

enum {
    SUBSCRIPTION
};

static const struct param subscribe_params[] = {
    [MATCH] = PARAM("match", PARAM_PATTERNS),
    [CHANGES] = PARAM("changes", PARAM_BOOLEAN),
    [SINCE] = PARAM("since", PARAM_INSTANT),
    [RESUME] = PARAM("resume", PARAM_INTEGER, .most = LIMIT_EXACT_INTEGER),
    [RUNS] = PARAM("runs", PARAM_BOOLEAN),
};

static const struct param unsubscribe_params[] = {
    [SUBSCRIPTION] =
        PARAM("subscription", PARAM_INTEGER, .is_required = true, .most = LIMIT_EXACT_INTEGER),
};

static bool shrink(struct call *call)
{
    return subscriptions_shrink(&call->session->tenant->subscriptions,
                                call->task.subscribing.subscription);
}

static enum call_status undo(struct call *call)
{
    return shrink(call) ? CALL_CONTINUES : CALL_REFUSED;
}

static enum call_status activate(struct call *call)
{
    const struct subscribing *task = &call->task.subscribing;
    struct tenant *tenant = call->session->tenant;
    const uint64_t serial = call->space->serial;
    const bool wants_replay = task->has_since || task->has_resume;
    if (wants_replay && tenant->replay.session) {
        list_append(&tenant->replay.waiting, &call->session->parked);
        call->step = activate;
        return CALL_IS_PARKED;
    }
    list_remove(&call->session->parked);
    subscriptions_activate(task->subscription, serial);
    OPEN(&call->out, "subscription", emit_unsigned, task->subscription->number);
    FIELD(&call->out, "serial", emit_unsigned, serial);
    if (wants_replay) {
        /* A serial from the future is from a store that has since been wiped. */
        const bool is_complete =
            task->has_since
                ? task->since > tenant->recent.forgotten_time
                : task->resume >= tenant->recent.forgotten_serial && task->resume <= serial;
        FIELD(&call->out, "complete", emit_boolean, is_complete);
        if (call->service->options.holds_events)
            space_await_changes(call->space);
        replay_begin(&tenant->replay, task->subscription, task->resume, task->since);
    }
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static bool add_pattern(struct call *call)
{
    struct buffer room = {0};
    struct text pattern;
    const bool added =
        param_decode_pattern(&call->task.subscribing.patterns, &room, &pattern, &call->fault) &&
        subscriptions_add(&call->session->tenant->subscriptions,
                          call->task.subscribing.subscription, pattern, &call->fault);
    buffer_free(&room);
    if (!added)
        fault_blame(&call->fault, "match");
    return added;
}

static enum call_status add_from_array(struct call *call)
{
    struct subscribing *task = &call->task.subscribing;
    if (scan_element(&task->patterns))
        return add_pattern(call) ? CALL_CONTINUES : call_continue(call, undo);
    if (task->subscription->watches)
        return activate(call);
    fault_set(&call->fault, FAULT_INVALID_PARAMS, "match",
              "match is an empty list; give a pattern, or leave it out for all timers");
    return undo(call);
}

static enum call_status subscribe(struct call *call, const struct arguments *arguments)
{
    struct subscribing *task = &call->task.subscribing;
    const struct text match =
        argument_given(arguments, MATCH) ? argument_text(arguments, MATCH) : TEXT("\"*\"");
    *task = (struct subscribing){
        .patterns = scanner_of(match),
        .has_since = argument_given(arguments, SINCE),
        .has_resume = argument_given(arguments, RESUME),
        .since = -NEVER,
        .resume = (uint64_t)argument_number(arguments, RESUME),
    };
    if (!arguments_exclude(arguments, SINCE, RESUME, &call->fault) ||
        (task->has_since && !call_instant(call, arguments, SINCE, NULL, &task->since)))
        return CALL_REFUSED;
    const bool wants[INTEREST_COUNT] = {
        [INTEREST_FIRINGS] = true,
        [INTEREST_CHANGES] = argument_number(arguments, CHANGES),
        [INTEREST_RUNS] = argument_number(arguments, RUNS),
    };
    task->subscription = subscriptions_new(&call->session->tenant->subscriptions,
                                           &call->session->subscriber, wants, &call->fault);
    if (!task->subscription)
        return CALL_REFUSED;
    if (scan_open(&task->patterns, '['))
        return call_continue(call, add_from_array);
    return add_pattern(call) ? activate(call) : call_continue(call, undo);
}

static enum call_status take_apart(struct call *call)
{
    return shrink(call) ? call_continue(call, take_apart) : call_answer_count(call, 1);
}

static enum call_status unsubscribe(struct call *call, const struct arguments *arguments)
{
    call->task.subscribing.subscription = subscriptions_find(
        &call->session->subscriber, (uint64_t)argument_number(arguments, SUBSCRIPTION));
    return call->task.subscribing.subscription ? take_apart(call) : call_answer_count(call, 0);
}

const struct method subscribe_methods[] = {
    {METHOD("subscribe", subscribe), TAKING(subscribe_params)},
    {METHOD("unsubscribe", unsubscribe), TAKING(unsubscribe_params)},
    {.handle = NULL},
};
