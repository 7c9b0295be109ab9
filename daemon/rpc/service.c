#include "daemon/rpc/service.h"

#include <stdlib.h>

#include "daemon/rpc/account.h"
#include "daemon/rpc/session.h"

struct service *service_new(const struct service_options *options)
{
    struct service *service = calloc(1, sizeof *service);
    if (!service)
        return NULL;
    service->options = *options;
    service->started = options->core->time.now;
    table_init(&service->accounts, offsetof(struct account, uid), &options->core->seed);
    list_init(&service->tenants);
    list_init(&service->ready);
    list_init(&service->resting);
    list_init(&service->sessions);
    list_init(&service->holding);
    return service;
}

void service_read_clocks(struct service *service)
{
    struct readings kernel;
    service->options.read_clocks(service->options.context, &kernel);
    core_advance(service->options.core, &kernel);
    service->effort = 0;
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
