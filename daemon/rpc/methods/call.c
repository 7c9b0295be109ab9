#include "daemon/rpc/methods/call.h"

#include "daemon/core/requests/sweep.h"
#include "daemon/rpc/account.h"
#include "daemon/rpc/output.h"

/* Enough for a timer with the largest payload, result and progress. */
#define ASSURED_REPLY_BYTES (88 * KIB)

bool call_has_room(struct call *call)
{
    call->counted = call->out.length + call->scratch;
    output_recount(call->session);
    return account_has_room(call->session->account, call->session->buffered, 0);
}

bool call_check_room(struct call *call, const char *param)
{
    return call->out.length + call->scratch <= ASSURED_REPLY_BYTES || call_has_room(call) ||
           REFUSE(&call->fault, FAULT_LIMIT, param,
                  "too many replies and notifications are unread to buffer this one; read them%s",
                  param ? ", or give a lower limit" : "");
}

enum call_status call_answer_count(struct call *call, uint64_t count)
{
    OPEN(&call->out, "count", emit_unsigned, count);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

enum call_status call_answer_sweep(struct call *call, const struct sweep *outcome)
{
    OPEN(&call->out, "count", emit_unsigned, outcome->count);
    if (call->method->variant == SWEEP_CANCEL)
        FIELD(&call->out, "running", emit_unsigned, outcome->running);
    if (call->method->variant == SWEEP_RESUME)
        FIELD(&call->out, "skipped", emit_unsigned, outcome->resuming.skipped);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static enum call_status step_sweep(struct call *call)
{
    struct sweep *sweep = &call->task.sweep;
    if (sweep_step(sweep))
        return CALL_CONTINUES;
    if (!sweep->was_refused)
        return call_answer_sweep(call, sweep);
    return CALL_REFUSE(call, FAULT_STORE_UNAVAILABLE, NULL,
                       "the store cannot be written, and a durable timer matches, so nothing was "
                       "changed; try again later");
}

enum call_status call_sweep(struct call *call)
{
    return call_continue(call, step_sweep);
}

const struct zone *call_zone(struct call *call, const struct arguments *arguments, int index)
{
    const struct text name =
        argument_given(arguments, index) ? argument_text(arguments, index) : TEXT("local");
    const struct zone *zone = zones_get(call->service->options.zones, name, &call->fault);
    if (!zone)
        fault_blame(&call->fault, argument_name(arguments, index));
    return zone;
}

bool call_instant(struct call *call, const struct arguments *arguments, int index,
                  const struct zone *zone, nanos *time)
{
    const struct instant instant = arguments->values[index].instant;
    *time = instant.time;
    if (!instant.needs_zone)
        return true;
    if (!zone)
        zone = zones_get(call->service->options.zones, TEXT("local"), &call->fault);
    if (zone)
        *time = zone_resolve(zone, instant.time);
    if (zone && instant_check(*time, &call->fault))
        return true;
    fault_blame(&call->fault, argument_name(arguments, index));
    return false;
}
