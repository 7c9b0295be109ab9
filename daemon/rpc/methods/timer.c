/* The methods on a timer that exists, or on all that match a pattern. */
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/state/jobs/skip_reader.h"
#include "daemon/rpc/methods/call.h"
#include "proto/name.h"

#define RUN_BYTES_PER_STEP (16 * KIB)

enum {
    NAME,
    ID,
    MATCH,
    QUEUE,
    STATE,
    SKIP = MATCH + 1,
    BY = MATCH,
    LIMIT = NAME + 1
};

#define NAME_PARAM [NAME] = PARAM("name", PARAM_NAME, .is_required = true)
#define ID_PARAM [ID] = PARAM("id", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER)

static const struct param one_params[] = {NAME_PARAM, ID_PARAM};

#define MANY_PARAMS                                                                                \
    [NAME] = PARAM("name", PARAM_NAME), ID_PARAM, [MATCH] = PARAM("match", PARAM_PATTERN)

static const struct param pause_params[] = {MANY_PARAMS};
static const struct param resume_params[] = {MANY_PARAMS, [SKIP] = PARAM("skip", PARAM_BOOLEAN)};

static const struct param filtered_params[] = {
    MANY_PARAMS,
    [QUEUE] = PARAM("queue", PARAM_NAME),
    [STATE] = PARAM("state", PARAM_WORD, .words = timer_state_words, .fallback = ANY_STATE),
};

static const struct param shift_params[] = {
    NAME_PARAM,
    ID_PARAM,
    [BY] = PARAM("by", PARAM_SIGNED_DURATION, .is_required = true),
};

static const struct param runs_params[] = {
    NAME_PARAM,
    [LIMIT] =
        PARAM("limit", PARAM_INTEGER, .least = 1, .most = LIMIT_HISTORY, .fallback = LIMIT_HISTORY),
};

static struct timer *find(struct call *call, const struct arguments *arguments, int name)
{
    return timer_find(call->space, argument_text(arguments, name),
                      (uint64_t)argument_number(arguments, ID), &call->fault);
}

/* What a request gives beyond the timers' names. */
struct selection {
    struct text queue;
    unsigned states; /* a bit for each, or 0 for all */
    bool skips;
};

static struct selection read_selection(const struct call *call, const struct arguments *arguments)
{
    if (call->method->params != filtered_params)
        return (struct selection){.skips = call->method->params == resume_params &&
                                           argument_number(arguments, SKIP)};
    return (struct selection){
        .queue = argument_text(arguments, QUEUE),
        .states = argument_given(arguments, STATE) ? 1U << argument_number(arguments, STATE) : 0,
    };
}

static bool is_selected(const struct timer *timer, const struct selection *selection)
{
    const struct queue *queue = queue_of_timer(timer);
    return (selection->states == 0 || selection->states >> timer_state(timer) & 1) &&
           (!selection->queue.bytes || (queue && text_equal(queue_name(queue), selection->queue)));
}

/* `timer` may be NULL. */
static enum call_status apply_to_one(struct call *call, struct timer *timer,
                                     const struct selection *selection)
{
    const enum sweep_action action = (enum sweep_action)call->method->variant;
    struct sweep *outcome = &call->task.sweep;
    bool changed = timer && is_selected(timer, selection);
    outcome->running = 0;
    outcome->resuming = (struct resuming){.drops_all = selection->skips};
    if (changed && action == SWEEP_CANCEL)
        outcome->running = control_cancel(timer);
    else if (changed && (action == SWEEP_RETRY
                             ? !control_retry(timer, &changed, &call->fault)
                             : !control_set_paused(timer, action == SWEEP_PAUSE, &outcome->resuming,
                                                   &changed, &call->fault)))
        return CALL_REFUSED;
    outcome->count = changed;
    return call_answer_sweep(call, outcome);
}

static enum call_status apply(struct call *call, const struct arguments *arguments)
{
    const enum sweep_action action = (enum sweep_action)call->method->variant;
    const struct selection selection = read_selection(call, arguments);
    const bool is_pattern = !argument_given(arguments, NAME);
    const struct text name = !is_pattern                        ? argument_text(arguments, NAME)
                             : argument_given(arguments, MATCH) ? argument_text(arguments, MATCH)
                                                                : TEXT("*");
    if (!arguments_exclude(arguments, NAME, MATCH, &call->fault) ||
        !arguments_exclude(arguments, MATCH, ID, &call->fault))
        return CALL_REFUSED;
    const bool is_filtered = selection.queue.bytes || selection.states != 0;
    if (is_pattern && !argument_given(arguments, MATCH) &&
        (!is_filtered || argument_given(arguments, ID)))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "name",
                           "give the timer's name, or a pattern as match");
    if (is_pattern && pattern_has_wildcard(name)) {
        sweep_begin_pattern(&call->task.sweep, call->space, action, name);
        sweep_filter(&call->task.sweep, selection.queue, selection.states);
        call->task.sweep.resuming.drops_all = selection.skips;
        return call_sweep(call);
    }

    struct timer *timer = find(call, arguments, is_pattern ? MATCH : NAME);
    /* It may be absent only through a removal that a crash would undo. */
    if (!timer)
        space_await_removals(call->space);
    return timer || is_pattern || action == SWEEP_CANCEL ? apply_to_one(call, timer, &selection)
                                                         : CALL_REFUSED;
}

static enum call_status abort_job(struct call *call, const struct arguments *arguments)
{
    bool had_job;
    return control_abort(call->space, argument_text(arguments, NAME),
                         (uint64_t)argument_number(arguments, ID), &had_job, &call->fault)
               ? call_answer_count(call, had_job)
               : CALL_REFUSED;
}

/* `timer` is NULL if the call was refused. */
static enum call_status answer_timer(struct call *call, const struct timer *timer)
{
    if (!timer)
        return CALL_REFUSED;
    encode_timer(&call->out, timer);
    return CALL_ANSWERED;
}

/* NULL if it is absent, or there would be no room to answer with it. */
static struct timer *find_to_show(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find(call, arguments, NAME);
    const size_t length = call->out.length;
    const bool fits = answer_timer(call, timer) == CALL_ANSWERED && call_check_room(call, NULL);
    call->out.length = length;
    return fits ? timer : NULL;
}

static enum call_status get(struct call *call, const struct arguments *arguments)
{
    const bool is_found = answer_timer(call, find(call, arguments, NAME)) == CALL_ANSWERED;
    return is_found && call_check_room(call, NULL) ? CALL_ANSWERED : CALL_REFUSED;
}

static enum call_status restart(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find_to_show(call, arguments);
    return answer_timer(call, timer && control_restart(timer, &call->fault) ? timer : NULL);
}

static enum call_status shift(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find_to_show(call, arguments);
    const nanos by = argument_number(arguments, BY);
    return answer_timer(call, timer && control_shift(timer, by, &call->fault) ? timer : NULL);
}

static enum call_status trigger(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = find(call, arguments, NAME);
    return timer && control_trigger(timer, &call->fault) ? call_answer_count(call, 1)
                                                         : CALL_REFUSED;
}

static void add_run(struct call *call, const struct run *run)
{
    struct listing_runs *task = &call->task.runs;
    buffer_add(&call->out, task->listing.count > 0 ? TEXT(",{") : TEXT("{"));
    run_emit_members(&call->out, run);
    EMIT(&call->out, "}");
    task->listing.count++;
}

static void add_skips(struct call *call, const struct timer *timer)
{
    struct skip_reader reader = skip_reader_of(timer);
    struct skip skip;
    for (int64_t i = 0; i < call->task.runs.listing.limit && skip_reader_next(&reader, &skip);
         i++) {
        if (i > 0)
            EMIT(&call->out, ",");
        encode_skip(&call->out, &skip);
    }
}

/* A history can be 8 MiB, and can change between steps. So each step finds its place again. */
static enum call_status step_runs(struct call *call)
{
    struct listing_runs *task = &call->task.runs;
    const struct timer *timer = table_find(&call->space->timers, kept_text(&task->name));
    const struct history *history = timer && timer_job(timer) ? &timer_job(timer)->history : NULL;
    if (task->listing.count == 0 && timer && timer_last_run(timer)) {
        add_run(call, timer_last_run(timer));
        task->before = history_last_number(history) + 1;
    }
    const struct past_run *past = history ? history_previous(history, NULL) : NULL;
    while (past && past->number >= task->before)
        past = history_previous(history, past);
    for (const size_t end = call->out.length + RUN_BYTES_PER_STEP;
         past && task->listing.count < task->listing.limit;
         past = history_previous(history, past)) {
        if (call->out.length >= end)
            return call_check_room(call, "limit") ? CALL_CONTINUES : CALL_REFUSED;
        add_run(call, &past->run);
        task->before = past->number;
    }
    EMIT(&call->out, "],\"skips\":[");
    if (timer && timer_policy(timer))
        add_skips(call, timer);
    EMIT(&call->out, "]}");
    return call_check_room(call, "limit") ? CALL_ANSWERED : CALL_REFUSED;
}

static enum call_status runs(struct call *call, const struct arguments *arguments)
{
    const struct text name = argument_text(arguments, NAME);
    if (!timer_find(call->space, name, 0, &call->fault))
        return CALL_REFUSED;
    struct listing_runs *task = &call->task.runs;
    *task = (struct listing_runs){.listing.work = step_runs,
                                  .listing.limit = argument_number(arguments, LIMIT)};
    keep_name(&task->name, name);
    return listing_begin(call, TEXT("{\"runs\":["));
}

const struct method timer_methods[] = {
    {METHOD("timer.cancel", apply), TAKING(filtered_params), .variant = SWEEP_CANCEL,
     .is_held = true},
    {METHOD("timer.pause", apply), TAKING(pause_params), .variant = SWEEP_PAUSE, .is_held = true},
    {METHOD("timer.resume", apply), TAKING(resume_params), .variant = SWEEP_RESUME,
     .is_held = true},
    {METHOD("timer.restart", restart), TAKING(one_params), .is_held = true},
    {METHOD("timer.shift", shift), TAKING(shift_params), .is_held = true},
    {METHOD("timer.trigger", trigger), TAKING(one_params), .is_held = true},
    {METHOD("timer.get", get), TAKING(one_params)},
    {METHOD("timer.runs", runs), TAKING(runs_params)},
    {METHOD("timer.abort", abort_job), TAKING(one_params), .is_held = true},
    {METHOD("timer.retry", apply), TAKING(filtered_params), .variant = SWEEP_RETRY,
     .is_held = true},
    {.handle = NULL},
};
