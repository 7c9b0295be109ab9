#include "daemon/rpc/methods/call.h"

#include "daemon/core/requests/sweep.h"
#include "daemon/rpc/service.h"

enum call_status call_answer_count(struct call *call, uint64_t count)
{
    OPEN(&call->out, "count", emit_unsigned, count);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static enum call_status step_sweep(struct call *call)
{
    struct sweep *sweep = &call->task.sweep;
    if (sweep_step(sweep))
        return CALL_CONTINUES;
    if (!sweep->was_refused)
        return call_answer_count(call, sweep->count);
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
