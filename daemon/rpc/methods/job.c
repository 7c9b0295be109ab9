/* The methods of a worker. */
#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/core.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/rpc/methods/call.h"
#include "daemon/rpc/service.h"
#include "proto/command_payload.h"
#include "proto/name.h"
#include "proto/reader.h"

enum {
    QUEUE,
    PREFETCH,
    SHARED,
    CONFIRM,
    HOST,
    LABELS
};

enum {
    JOB,
    RESULT,
    RAN_FOR,
    AFTER
};

/* Each is the second param of a method that has no result. */
enum {
    PUT_OFF = JOB + 1,
    PROGRESS = JOB + 1
};

#define JOB_PARAM [JOB] = PARAM("job", PARAM_STRING, .is_required = true)
#define RESULT_PARAMS                                                                              \
    [RESULT] = PARAM("result", PARAM_JSON, .most = LIMIT_RESULT_BYTES, .may_be_too_long = true),   \
    [RAN_FOR] = PARAM("ran_for", PARAM_DURATION)

static const struct param take_params[] = {
    [QUEUE] = PARAM("queue", PARAM_NAME, .is_required = true),
    [PREFETCH] = PARAM("prefetch", PARAM_INTEGER, .most = LIMIT_PREFETCH, .fallback = 1),
    [SHARED] = PARAM("shared", PARAM_BOOLEAN),
    [CONFIRM] = PARAM("confirm", PARAM_BOOLEAN),
    [HOST] = PARAM("host", PARAM_NAME),
    [LABELS] = PARAM("labels", PARAM_ARRAY),
};

static const struct param ack_params[] = {JOB_PARAM, RESULT_PARAMS};

static const struct param retry_params[] = {
    JOB_PARAM,
    RESULT_PARAMS,
    [AFTER] = PARAM("after", PARAM_DURATION, .fallback = USUAL_BACKOFF),
};

static const struct param release_params[] = {
    JOB_PARAM,
    [PUT_OFF] = PARAM("after", PARAM_DURATION),
};

static const struct param touch_params[] = {
    JOB_PARAM,
    [PROGRESS] =
        PARAM("progress", PARAM_JSON, .most = LIMIT_PROGRESS_BYTES, .may_be_too_long = true),
};

struct labels {
    struct text names[LIMIT_LABELS];
    char rooms[LIMIT_LABELS][LIMIT_NAME_BYTES];
};

static bool read_labels(struct text array, struct labels *labels, struct order *order,
                        struct fault *fault)
{
    struct scanner scanner = scanner_of(array);
    scan_open(&scanner, '[');
    for (order->labels = labels->names; scan_element(&scanner); order->label_count++) {
        const size_t i = order->label_count;
        if (i == LIMIT_LABELS)
            return REFUSE_PARAM(fault, "labels", "a worker can have at most %d labels",
                                LIMIT_LABELS);
        struct buffer room = {0};
        struct text name;
        const bool is_name =
            param_decode_pattern(&scanner, &room, &name, fault) && name_check(name, fault);
        if (is_name)
            labels->names[i] =
                (struct text){memcpy(labels->rooms[i], name.bytes, name.length), name.length};
        buffer_free(&room);
        if (!is_name) {
            fault_blame(fault, "labels");
            return false;
        }
    }
    return true;
}

static enum call_status take(struct call *call, const struct arguments *arguments)
{
    const bool is_fleet = call->space->core->is_fleet;
    uint64_t waiting;
    if (call->service->options.only_space &&
        command_payload_is_for_queue(argument_text(arguments, QUEUE)) &&
        argument_number(arguments, PREFETCH) > 0 && !argument_number(arguments, SHARED))
        return CALL_REFUSE(call, FAULT_DENIED, "shared",
                           "anyone who can open %s could run commands here; start the runner with "
                           "--shared to agree to that",
                           is_fleet ? "this fleet's socket, on any host,"
                                    : "this shared daemon's socket");
    struct labels labels;
    struct order order = {
        .prefetch = (uint32_t)argument_number(arguments, PREFETCH),
        .confirms = argument_number(arguments, CONFIRM),
        .host = argument_text(arguments, HOST),
    };
    if ((argument_given(arguments, LABELS) &&
         !read_labels(argument_text(arguments, LABELS), &labels, &order, &call->fault)) ||
        !worker_take(call->owner, argument_text(arguments, QUEUE), &order, &waiting, &call->fault))
        return CALL_REFUSED;
    OPEN(&call->out, "waiting", emit_unsigned, waiting);
    if (is_fleet)
        FIELD(&call->out, "fleet", emit_boolean, true);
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

enum answer {
    ANSWER_ACK,
    ANSWER_RETRY,
    ANSWER_FAIL,
    ANSWER_SKIP,
};

static bool give_answer(struct call *call, const struct arguments *arguments, struct job *job)
{
    const struct work_done work = {argument_text(arguments, RESULT),
                                   argument_number(arguments, RAN_FOR)};
    switch ((enum answer)call->method->variant) {
    case ANSWER_ACK:
        return answer_ack(job, work, &call->fault);
    case ANSWER_RETRY:
        return answer_retry(job, argument_number(arguments, AFTER), work, &call->fault);
    case ANSWER_FAIL:
        return answer_fail(job, work, &call->fault);
    default:
        answer_skip(job);
        return true;
    }
}

static enum call_status answer(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (!job) {
        space_await_changes(call->space);
        return call_answer_count(call, 0);
    }
    if (!give_answer(call, arguments, job))
        return CALL_REFUSED;
    if (argument_text(arguments, RESULT).length <= LIMIT_RESULT_BYTES)
        return call_answer_count(call, 1);
    EMIT(&call->out, "{\"count\":1,\"result_dropped\":true}");
    return CALL_ANSWERED;
}

static enum call_status release(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (job)
        answer_release(job, argument_number(arguments, PUT_OFF));
    return call_answer_count(call, job != NULL);
}

static enum call_status touch(struct call *call, const struct arguments *arguments)
{
    struct job *job = find(call, arguments);
    if (!job)
        return call_answer_count(call, 0);
    answer_touch(job, call->owner);
    /* A worker that confirms begins on this reply, so its first touch must be on disk by then. */
    call->space->awaited_ticket = 0;
    if (job->is_confirmed)
        unsaved_await_timer(job->timer);
    /* A host that has been replaced without hearing of it must not prolong a lease, so the reply
     * waits for a commit to pass the fence. */
    if (call->space->core->is_fleet)
        call->space->awaited_ticket = call->space->core->unsaved.ticket;
    const struct text progress = argument_text(arguments, PROGRESS);
    if (!progress.bytes ||
        (progress.length <= LIMIT_PROGRESS_BYTES && job_set_progress(job, progress)))
        return call_answer_count(call, 1);
    EMIT(&call->out, "{\"count\":1,\"progress_dropped\":true}");
    return CALL_ANSWERED;
}

const struct method job_methods[] = {
    {METHOD("job.ack", answer), TAKING(ack_params), .variant = ANSWER_ACK, .is_held = true},
    {METHOD("job.take", take), TAKING(take_params)},
    {METHOD("job.retry", answer), TAKING(retry_params), .variant = ANSWER_RETRY},
    {METHOD("job.release", release), TAKING(release_params)},
    {METHOD("job.touch", touch), TAKING(touch_params), .is_held = true, .stands_unsaved = true},
    {METHOD("job.fail", answer), TAKING(ack_params), .variant = ANSWER_FAIL, .is_held = true},
    {METHOD("job.skip", answer), TAKING(ack_params), .variant = ANSWER_SKIP, .is_held = true},
    {.handle = NULL},
};
