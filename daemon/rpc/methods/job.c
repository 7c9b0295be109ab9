/* The methods of a worker. */
#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/core.h"
#include "daemon/core/state/queue.h"
#include "daemon/core/state/worker.h"
#include "daemon/rpc/methods/call.h"
#include "proto/reader.h"

enum {
    QUEUE,
    PREFETCH,
    SHARED
};

enum {
    JOB,
    RESULT,
    AFTER
};

/* Each is the second param of a method that has no result. */
enum {
    PUT_OFF = JOB + 1,
    PROGRESS = JOB + 1
};

#define JOB_PARAM [JOB] = PARAM("job", PARAM_STRING, .is_required = true)
#define RESULT_PARAM [RESULT] = PARAM("result", PARAM_JSON, .most = LIMIT_RESULT_BYTES)

static const struct param take_params[] = {
    [QUEUE] = PARAM("queue", PARAM_NAME, .is_required = true),
    [PREFETCH] = PARAM("prefetch", PARAM_INTEGER, .most = LIMIT_PREFETCH, .fallback = 1),
    [SHARED] = PARAM("shared", PARAM_BOOLEAN),
};

static const struct param ack_params[] = {JOB_PARAM, RESULT_PARAM};

static const struct param retry_params[] = {
    JOB_PARAM,
    RESULT_PARAM,
    [AFTER] = PARAM("after", PARAM_DURATION, .fallback = USUAL_BACKOFF),
};

static const struct param release_params[] = {
    JOB_PARAM,
    [PUT_OFF] = PARAM("after", PARAM_DURATION),
};

static const struct param touch_params[] = {
    JOB_PARAM,
    [PROGRESS] = PARAM("progress", PARAM_JSON, .most = LIMIT_PROGRESS_BYTES),
};

static bool is_for_commands(struct text queue)
{
    return text_equal(queue, TEXT(RUN_QUEUE_NAME)) ||
           text_equal(queue, TEXT(RUN_FAILURES_QUEUE_NAME));
}

static enum call_status take(struct call *call, const struct arguments *arguments)
{
    uint64_t waiting;
    if (call->space->core->is_fleet && is_for_commands(argument_text(arguments, QUEUE)) &&
        argument_number(arguments, PREFETCH) > 0 && !argument_number(arguments, SHARED))
        return CALL_REFUSE(call, FAULT_DENIED, "shared",
                           "anyone who can open this fleet's socket, on any host, could run "
                           "commands here; start the runner with --shared to agree to that");
    if (!worker_take(call->owner, argument_text(arguments, QUEUE),
                     (uint32_t)argument_number(arguments, PREFETCH), &waiting, &call->fault))
        return CALL_REFUSED;
    EMIT(&call->out, "{\"waiting\":");
    emit_unsigned(&call->out, waiting);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

/* A job's string is its number. Any other string names a job that is not assigned. */
static struct job *find(struct call *call, const struct arguments *arguments)
{
    const struct text string = argument_text(arguments, JOB);
    uint64_t number = 0;
    for (size_t i = 0; i < string.length; i++) {
        if (!ascii_is_digit(string.bytes[i]) || string.bytes[0] == '0' ||
            number > LIMIT_EXACT_INTEGER)
            return NULL;
        number = number * 10 + (uint64_t)(string.bytes[i] - '0');
    }
    return job_find(call->space, number);
}

static enum call_status finish(struct call *call, const struct arguments *arguments,
                               bool (*end)(struct job *, struct text result, struct fault *))
{
    struct job *job = find(call, arguments);
    if (!job)
        space_await_changes(call->space);
    else if (!end(job, argument_text(arguments, RESULT), &call->fault))
        return CALL_REFUSED;
    return call_answer_count(call, job != NULL);
}

static enum call_status ack(struct call *call, const struct arguments *arguments)
{
    return finish(call, arguments, answer_ack);
}

static enum call_status fail(struct call *call, const struct arguments *arguments)
{
    return finish(call, arguments, answer_fail);
}

static enum call_status retry(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (job && !answer_retry(job, argument_number(arguments, AFTER),
                             argument_text(arguments, RESULT), &call->fault))
        return CALL_REFUSED;
    return call_answer_count(call, job != NULL);
}

static enum call_status release(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (job)
        answer_release_for(job, argument_number(arguments, PUT_OFF));
    return call_answer_count(call, job != NULL);
}

static enum call_status touch(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (!job)
        return call_answer_count(call, 0);
    job_touch(job);
    /* A host that has been replaced without hearing of it must not prolong a lease, so the reply
     * waits for a commit to pass the fence. */
    if (call->space->core->is_fleet)
        call->space->awaited_ticket = call->space->core->unsaved.ticket;
    job_warn_if_aborted(job, call->owner);
    if (!argument_given(arguments, PROGRESS) ||
        job_set_progress(job, argument_text(arguments, PROGRESS)))
        return call_answer_count(call, 1);
    EMIT(&call->out, "{\"count\":1,\"progress_dropped\":true}");
    return CALL_ANSWERED;
}

const struct method job_methods[] = {
    {METHOD("job.ack", ack), TAKING(ack_params), .is_held = true},
    {METHOD("job.take", take), TAKING(take_params)},
    {METHOD("job.retry", retry), TAKING(retry_params)},
    {METHOD("job.release", release), TAKING(release_params)},
    {METHOD("job.touch", touch), TAKING(touch_params)},
    {METHOD("job.fail", fail), TAKING(ack_params), .is_held = true},
    {.handle = NULL},
};
