/* The methods that change a group. */
#include "daemon/core/requests/sweep.h"
#include "daemon/rpc/methods/call.h"

enum {
    GROUP,
    LIFETIME,
    SKIP = GROUP + 1
};

#define GROUP_PARAM [GROUP] = PARAM("group", PARAM_GROUP, .is_required = true)

static const struct param group_params[] = {GROUP_PARAM};

static const struct param resume_params[] = {GROUP_PARAM, [SKIP] = PARAM("skip", PARAM_BOOLEAN)};

static const struct param pause_params[] = {
    GROUP_PARAM,
    [LIFETIME] =
        PARAM("lifetime", PARAM_WORD, .words = lifetime_words, .fallback = LIFETIME_DURABLE),
};

static enum call_status pause_group(struct call *call, const struct arguments *arguments)
{
    const bool began =
        sweep_begin_group_pause(&call->task.sweep, call->owner, argument_text(arguments, GROUP),
                                (enum lifetime)argument_number(arguments, LIFETIME), &call->fault);
    return began ? call_sweep(call) : CALL_REFUSED;
}

static enum call_status resume_group(struct call *call, const struct arguments *arguments)
{
    const bool began = sweep_begin_group_resume(&call->task.sweep, call->space,
                                                argument_text(arguments, GROUP), &call->fault);
    call->task.sweep.resuming.drops_all = argument_number(arguments, SKIP);
    return began ? call_sweep(call) : CALL_REFUSED;
}

static enum call_status delete_group(struct call *call, const struct arguments *arguments)
{
    sweep_begin_group_delete(&call->task.sweep, call->space, argument_text(arguments, GROUP));
    return call_sweep(call);
}

const struct method group_methods[] = {
    {METHOD("group.pause", pause_group), TAKING(pause_params), .variant = SWEEP_PAUSE,
     .is_held = true},
    {METHOD("group.resume", resume_group), TAKING(resume_params), .variant = SWEEP_RESUME,
     .is_held = true},
    {METHOD("group.delete", delete_group), TAKING(group_params), .variant = SWEEP_CANCEL,
     .is_held = true},
    {.handle = NULL},
};
