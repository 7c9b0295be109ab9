/* The methods on queues. */
#include <stdlib.h>

#include "daemon/core/requests/flow.h"
#include "daemon/core/state/core.h"
#include "daemon/rpc/methods/call.h"

/* More would make the time between two attempts less than a microsecond at the default `per`. */
#define MOST_RATE 1000000

enum {
    QUEUE,
    CONCURRENCY,
    RATE,
    PER,
    BURST,
    KEY_CONCURRENCY,
    UNSET,
    DRY_RUN
};

enum {
    UNTIL = QUEUE + 1,
    RESUME_AFTER
};

enum {
    CURSOR
};

#define QUEUE_PARAM [QUEUE] = PARAM("queue", PARAM_NAME, .is_required = true)
#define COUNT_RANGE PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER

static const struct param set_params[] = {
    QUEUE_PARAM,
    [CONCURRENCY] = PARAM("concurrency", COUNT_RANGE),
    [RATE] = PARAM("rate", PARAM_INTEGER, .least = 1, .most = MOST_RATE),
    [PER] = PARAM("per", PARAM_DURATION, .least = MILLISECOND),
    [BURST] = PARAM("burst", PARAM_INTEGER, .least = 1, .most = MOST_RATE),
    [KEY_CONCURRENCY] = PARAM("key_concurrency", COUNT_RANGE),
    [UNSET] = PARAM("unset", PARAM_ARRAY),
    [DRY_RUN] = PARAM("dry_run", PARAM_BOOLEAN),
};

static const struct param pause_params[] = {
    QUEUE_PARAM,
    [UNTIL] = PARAM("until", PARAM_INSTANT),
    [RESUME_AFTER] = PARAM("resume_after", PARAM_DURATION, .least = MILLISECOND, .fallback = NEVER),
};

static const struct param resume_params[] = {QUEUE_PARAM};
static const struct param list_params[] = {[CURSOR] = PARAM("cursor", PARAM_STRING)};

static void encode_flow(struct buffer *out, const struct queue *queue)
{
    const struct queue_settings settings = queue_settings_in_force(queue);
    const struct clock *boottime = queue->space->kernel_clocks[KERNEL_BOOTTIME];
    FIELD(out, "paused", emit_boolean, queue_is_paused(queue));
    if (queue->flow.resumes_at != 0)
        FIELD(out, "until", emit_seconds, clock_public_time(boottime, queue->flow.resumes_at));
    if (settings.concurrency > 0)
        FIELD(out, "concurrency", emit_unsigned, settings.concurrency);
    if (settings.rate > 0) {
        FIELD(out, "rate", emit_unsigned, settings.rate);
        FIELD(out, "per", emit_seconds, settings.per);
        FIELD(out, "burst", emit_unsigned, settings.burst);
    }
    if (settings.key_concurrency > 0)
        FIELD(out, "key_concurrency", emit_unsigned, settings.key_concurrency);
}

static void encode_queue(struct buffer *out, const void *object)
{
    const struct queue *queue = object;
    OPEN(out, "name", emit_string, queue_name(queue));
    FIELD(out, "waiting", emit_unsigned, queue_waiting(queue));
    FIELD(out, "assigned", emit_unsigned, queue->jobs_in[JOB_ASSIGNED]);
    FIELD(out, "failed", emit_unsigned, queue->jobs_in[JOB_FAILED]);
    FIELD(out, "workers", emit_unsigned, queue->workers);
    FIELD(out, "failing", emit_unsigned, queue->failing);
    FIELD(out, "oldest", emit_seconds, queue->jobs_in[JOB_READY] > 0 ? job_next_wait(queue) : 0);
    encode_flow(out, queue);
    FIELD(out, "succeeded", emit_unsigned, queue->counts.succeeded);
    FIELD(out, "attempts_failed", emit_unsigned, queue->counts.attempts_failed);
    FIELD(out, "given_up", emit_unsigned, queue->counts.given_up);
    FIELD(out, "skipped", emit_unsigned, queue->counts.skipped);
    FIELD(out, "wait_sum", emit_seconds, queue->counts.wait_sum);
    FIELD(out, "run_sum", emit_seconds, queue->counts.run_sum);
    EMIT(out, "}");
}

/* `queue` is NULL if the call was refused. */
static enum call_status answer_queue(struct call *call, const struct queue *queue)
{
    if (!queue)
        return CALL_REFUSED;
    encode_queue(&call->out, queue);
    return CALL_ANSWERED;
}

/* A dry run shows the settings and the pause on a queue that is otherwise empty. */
static enum call_status answer_draft(struct call *call, struct text name, const struct flow *flow)
{
    struct queue *draft = calloc(1, sizeof *draft + name.length);
    if (!draft)
        return CALL_REFUSE_NO_MEMORY(call);
    draft->space = call->space;
    draft->flow = *flow;
    table_label(&call->space->queues, draft, table_key(&call->space->queues, name));
    encode_queue(&call->out, draft);
    free(draft);
    return CALL_ANSWERED;
}

static int64_t setting(const struct arguments *arguments, uint64_t unset, int index, int64_t old)
{
    return argument_given(arguments, index) ? argument_number(arguments, index)
           : unset >> index & 1             ? 0
                                            : old;
}

static enum call_status set(struct call *call, const struct arguments *arguments)
{
    const struct text name = argument_text(arguments, QUEUE);
    const struct queue *old = table_find(&call->space->queues, name);
    struct flow flow = old ? old->flow : (struct flow){0};
    struct queue_settings *settings = &flow.settings;
    uint64_t unset;
    if (!arguments_read_unset(arguments, UNSET,
                              (UINT64_C(1) << UNSET) - (UINT64_C(1) << CONCURRENCY), &unset,
                              &call->fault))
        return CALL_REFUSED;
    if (unset >> RATE & 1)
        unset |= 1U << PER | 1U << BURST;
    *settings = (struct queue_settings){
        .concurrency =
            (uint64_t)setting(arguments, unset, CONCURRENCY, (int64_t)settings->concurrency),
        .rate = (uint64_t)setting(arguments, unset, RATE, (int64_t)settings->rate),
        .per = setting(arguments, unset, PER, settings->per),
        .burst = (uint64_t)setting(arguments, unset, BURST, (int64_t)settings->burst),
        .key_concurrency = (uint64_t)setting(arguments, unset, KEY_CONCURRENCY,
                                             (int64_t)settings->key_concurrency),
    };
    if (argument_number(arguments, DRY_RUN))
        return flow_check(settings, &call->fault) ? answer_draft(call, name, &flow) : CALL_REFUSED;
    return answer_queue(call, flow_set(call->space, name, settings, &call->fault));
}

static enum call_status pause_queue(struct call *call, const struct arguments *arguments)
{
    nanos duration = argument_number(arguments, RESUME_AFTER);
    if (!arguments_exclude(arguments, UNTIL, RESUME_AFTER, &call->fault))
        return CALL_REFUSED;
    if (argument_given(arguments, UNTIL)) {
        if (!call_instant(call, arguments, UNTIL, NULL, &duration))
            return CALL_REFUSED;
        /* Not from the wall clock's own reading, or it would come back a few nanoseconds off. */
        duration -= clock_public_time(call->space->kernel_clocks[KERNEL_BOOTTIME],
                                      space_boottime(call->space));
    }
    if (duration <= 0)
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "until",
                           "until has passed, so there would be no pause");
    return answer_queue(
        call, flow_pause(call->space, argument_text(arguments, QUEUE), duration, &call->fault));
}

static enum call_status resume_queue(struct call *call, const struct arguments *arguments)
{
    return answer_queue(call,
                        flow_resume(call->space, argument_text(arguments, QUEUE), &call->fault));
}

static bool is_wanted(const void *filter, const void *queue)
{
    (void)filter;
    return queue_exists(queue);
}

static enum call_status list(struct call *call, const struct arguments *arguments)
{
    call->task.listing = (struct listing){
        .table = &call->space->queues,
        .is_wanted = is_wanted,
        .encode = encode_queue,
        .limit = INT64_MAX,
        .hides_last_cursor = true,
        .work = listing_step,
    };
    return listing_begin_at(call, argument_text(arguments, CURSOR), TEXT("{\"queues\":["));
}

const struct method queue_methods[] = {
    {METHOD("queue.list", list), TAKING(list_params)},
    {METHOD("queue.set", set), TAKING(set_params), .is_held = true},
    {METHOD("queue.pause", pause_queue), TAKING(pause_params), .is_held = true},
    {METHOD("queue.resume", resume_queue), TAKING(resume_params), .is_held = true},
    {.handle = NULL},
};
