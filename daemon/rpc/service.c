#include "daemon/rpc/service.h"

#include <stdlib.h>

#include "daemon/rpc/account.h"
#include "daemon/rpc/session.h"

/* Less than this is the ordinary lateness of a busy machine. */
#define SHORTEST_STALL (250 * MILLISECOND)

struct service *service_new(const struct service_options *options)
{
    struct service *service = calloc(1, sizeof *service);
    if (!service)
        return NULL;
    service->options = *options;
    /* The core's clocks were read before its store was loaded, and no worker was heard meanwhile.
     */
    const struct timeline *time = &options->core->time;
    service->next_reading_by = time->now.of[KERNEL_MONOTONIC] - time->offset.of[KERNEL_MONOTONIC];
    service->kernel.of[KERNEL_MONOTONIC] = service->next_reading_by;
    service->started = options->core->time.now;
    table_init(&service->accounts, offsetof(struct account, uid), &options->core->seed);
    service->buffer_quota.pool = &options->core->memory;
    list_init(&service->tenants);
    list_init(&service->ready);
    list_init(&service->resting);
    list_init(&service->sessions);
    list_init(&service->holding);
    list_init(&service->lookups.waiting);
    service->fake_time = (struct fake_time){
        .is_on = options->fake_time != 0,
        .now = fake_time_at_boot(options->fake_time),
        .look_again = NEVER,
    };
    list_init(&service->fake_time.advances);
    return service;
}

void service_read_clocks(struct service *service)
{
    const struct fake_time *fake = &service->fake_time;
    const nanos before = service_pace(service);
    service->options.read_clocks(service->options.context, &service->kernel);
    /* A sleep that overran may have been a stall from its start, since nothing was heard in it. */
    if (!fake->is_on && service_pace(service) - SHORTEST_STALL > service->next_reading_by)
        core_note_stall(service->options.core, service_pace(service) - before);
    service->next_reading_by = service_pace(service);
    core_advance(service->options.core, fake->is_on ? &fake->now : &service->kernel);
    service->effort = 0;
    service->options.core->has_toiled = false;
}

nanos service_deadline(const struct service *service, enum kernel_clock clock)
{
    const struct fake_time *fake = &service->fake_time;
    const nanos deadline = core_deadline(service->options.core, clock);
    if (!fake->is_on)
        return deadline;
    if (deadline <= fake->now.of[clock])
        return service->kernel.of[clock];
    return clock == KERNEL_MONOTONIC ? fake->look_again : NEVER;
}

const char *service_store_failure(const struct service *service)
{
    if (!service->options.core->unsaved.is_failing)
        return NULL;
    const char *failure = service->options.store_failure(service->options.context);
    return failure ? failure : "saving failed";
}

bool service_has_output(const struct service *service)
{
    LIST_FOR_EACH (link, &service->sessions)
        if (outbox_backlog(&CONTAINER_OF(link, struct session, link)->outbox) > 0)
            return true;
    return false;
}
