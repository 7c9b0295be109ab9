/* The methods with which root looks after all users' namespaces. */
#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/rpc/ownership.h"
#include "daemon/rpc/tenant.h"

enum {
    DISCARD
};

static const struct param release_params[] = {[DISCARD] = PARAM("discard", PARAM_BOOLEAN)};

static bool check_root(struct call *call)
{
    if (call->service->options.only_space)
        return REFUSE(&call->fault, FAULT_DENIED, NULL, "this socket serves only one namespace");
    return call->session->peer.uid == 0 ||
           REFUSE(&call->fault, FAULT_DENIED, NULL, "only root may call %s",
                  call->method->name.bytes);
}

static void encode_namespace(struct buffer *out, const struct space *space)
{
    OPEN(out, "timers", emit_unsigned, space->timers.count);
    if (space->key.kind == SPACE_USER)
        FIELD(out, "uid", emit_unsigned, space->key.id);
    else
        FIELD(out, "gid", emit_unsigned, space->key.id);
    if (space->account[0])
        FIELD(out, "account", emit_string, text_of(space->account));
    if (space->is_held)
        FIELD(out, "held", emit_boolean, true);
    EMIT(out, "}");
}

static enum call_status step_list(struct call *call)
{
    struct listing *listing = &call->task.listing;
    const struct space *space = table_next(&call->space->core->spaces, &listing->cursor);
    if (!space) {
        EMIT(&call->out, "]}");
        return CALL_ANSWERED;
    }
    if (space->timers.count == 0 && !space->is_held)
        return CALL_CONTINUES;
    if (listing->count++ > 0)
        EMIT(&call->out, ",");
    encode_namespace(&call->out, space);
    return call_check_room(call, NULL) ? CALL_CONTINUES : CALL_REFUSED;
}

static enum call_status list(struct call *call, const struct arguments *arguments)
{
    (void)arguments;
    if (!check_root(call))
        return CALL_REFUSED;
    ownership_check_all(call->service);
    ownership_await(call->session);
    call->task.listing = (struct listing){.work = step_list};
    return listing_begin(call, TEXT("{\"namespaces\":["));
}

static enum call_status end_hold(struct call *call, uint64_t count)
{
    ownership_release(call->session->tenant);
    space_await_changes(call->space);
    return call_answer_count(call, count);
}

/* A run that went on could still show its command to the next account, or be reported to it. */
static bool end_one_run(struct call *call)
{
    const struct timer *timer = table_next(&call->space->withdrawn, &(struct table_cursor){0});
    bool had_job;
    if (!timer)
        return false;
    if (timer_job(timer)->is_aborted)
        answer_release(timer_job(timer), 0);
    else
        control_abort(call->space, timer_name(timer), 0, &had_job, &call->fault);
    return true;
}

static enum call_status step_discard(struct call *call)
{
    if (sweep_step(&call->task.sweep) || end_one_run(call))
        return CALL_CONTINUES;
    return end_hold(call, call->task.sweep.count);
}

static enum call_status release(struct call *call, const struct arguments *arguments)
{
    if (!check_root(call))
        return CALL_REFUSED;
    if (!call->space->is_held)
        return call_answer_count(call, 0);
    if (!argument_number(arguments, DISCARD))
        return end_hold(call, call->space->timers.count);
    sweep_begin_pattern(&call->task.sweep, call->space, SWEEP_CANCEL, TEXT("*"));
    return call_continue(call, step_discard);
}

const struct method users_methods[] = {
    {METHOD("namespace.list", list)},
    {METHOD("namespace.release", release), TAKING(release_params), .is_held = true},
    {.handle = NULL},
};
