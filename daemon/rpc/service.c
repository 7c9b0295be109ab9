#include "daemon/rpc/service.h"

#include <stdlib.h>

#include "daemon/rpc/account.h"
#include "daemon/rpc/session.h"
#include "daemon/rpc/tenant.h"
#include "daemon/rpc/turn.h"

/* After this long, the loop gets to look at its sockets again. */
#define PASS_TIME (400 * MICROSECOND)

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

void turn_free_service(struct service *service)
{
    if (!service)
        return;
    while (!list_is_empty(&service->sessions))
        session_free(CONTAINER_OF(list_take_first(&service->sessions), struct session, link));
    while (!list_is_empty(&service->tenants))
        tenant_free(CONTAINER_OF(list_take_first(&service->tenants), struct tenant, link));
    table_free(&service->accounts, NULL);
    arguments_free(&service->arguments);
    free(service);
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

static void wake_due_tenants(struct service *service)
{
    for (struct space *space; (space = core_take_due_space(service->options.core));) {
        struct tenant *tenant = tenant_of_space(service, space);
        if (!tenant) {
            /* Out of memory: it stays due, for the next pass. */
            step_settle(space);
            return;
        }
        tenant_wake(tenant);
    }
}

bool turn_pass(struct service *service)
{
    const struct core *core = service->options.core;
    service_read_clocks(service);
    if (!service->is_stopping)
        wake_due_tenants(service);

    /* One that has had its turn waits for the next pass, behind any that have woken by then. */
    const nanos end = core_now(core, KERNEL_MONOTONIC) + PASS_TIME;
    while (!list_is_empty(&service->resting))
        list_append(&service->ready, service->resting.next);
    while (!list_is_empty(&service->ready) && core_now(core, KERNEL_MONOTONIC) < end) {
        struct tenant *tenant = CONTAINER_OF(service->ready.next, struct tenant, in_line);
        list_append(&service->resting, &tenant->in_line);
        if (!turn_take(tenant)) {
            list_remove(&tenant->in_line);
            tenant_forget_if_unused(tenant);
        }
    }
    return service_is_busy(service);
}

void turn_store_changed(struct service *service)
{
    const struct unsaved *unsaved = &service->options.core->unsaved;
    for (struct list *link = service->holding.next, *next; link != &service->holding; link = next) {
        struct session *session = CONTAINER_OF(link, struct session, holding);
        next = link->next;
        if (unsaved->is_failing || outbox_first_ticket(&session->outbox) <= unsaved->saved_ticket) {
            list_remove(link);
            output_want_flush(session);
        }
    }
}

void turn_stop(struct service *service)
{
    service->is_stopping = true;
    LIST_FOR_EACH (link, &service->tenants)
        tenant_wake(CONTAINER_OF(link, struct tenant, link));
}

bool service_has_output(const struct service *service)
{
    LIST_FOR_EACH (link, &service->sessions)
        if (outbox_backlog(&CONTAINER_OF(link, struct session, link)->outbox) > 0)
            return true;
    return false;
}
