#include "daemon/rpc/turn.h"

#include <stdlib.h>

#include "daemon/rpc/dispatch.h"
#include "daemon/rpc/lease.h"
#include "daemon/rpc/output.h"
#include "daemon/rpc/tenant.h"

#define SLICE_TIME (200 * MICROSECOND)

/* After this long, the loop gets to look at its sockets again. */
#define PASS_TIME (400 * MICROSECOND)

/* How many steps a connection gets before the next one's turn. */
#define STEPS_IN_A_ROW 64

static void begin_slice(struct service *service)
{
    service->slice_end = service_pace(service) + SLICE_TIME;
}

/* Does a piece of the core's work that must not wait for the next slice of firing, if any. */
static bool do_prompt_work(struct tenant *tenant)
{
    const bool is_stopping = tenant->service->is_stopping;
    if ((tenant->prompt_clearing > 0 || is_stopping) && step_clear_up(tenant->space)) {
        tenant->prompt_clearing -= tenant->prompt_clearing > 0;
        return true;
    }
    return !is_stopping && step_assign(tenant->space);
}

/* Does what follows from the last step. False if the slice ran out first. */
static bool follow_up(struct tenant *tenant)
{
    while (tenant_deliver(tenant)) {
        if (tenant->answering) {
            dispatch_send_reply(tenant->answering);
            continue;
        }
        if (tenant->replay.session && replay_is_urgent(&tenant->replay))
            replay_step(&tenant->replay);
        else if (!do_prompt_work(tenant))
            return true;
        if (!service_spend(tenant->service, EFFORT_STEP))
            break;
    }
    return false;
}

/* Each of these two is false if it left something to follow up. */

static bool fire(struct tenant *tenant)
{
    while (!tenant->service->is_stopping && step_once(tenant->space)) {
        if (!follow_up(tenant))
            return false;
        if (!service_spend(tenant->service, EFFORT_STEP))
            break;
    }
    return true;
}

static bool serve(struct tenant *tenant)
{
    for (uint32_t steps = 1; !list_is_empty(&tenant->runnable); steps++) {
        struct list *first = tenant->runnable.next;
        const bool goes_on = dispatch_step(CONTAINER_OF(first, struct session, runnable));
        const bool is_followed_up = follow_up(tenant);
        const bool has_time = service_spend(tenant->service, EFFORT_STEP) && is_followed_up;
        if (tenant->runnable.next == first && (!goes_on || !has_time || steps >= STEPS_IN_A_ROW))
            list_append(&tenant->runnable, list_take_first(&tenant->runnable));
        if (tenant->runnable.next != first || steps >= STEPS_IN_A_ROW)
            steps = 0;
        if (!has_time)
            return is_followed_up;
    }
    return true;
}

/* Each session gets one write. False if the slice ran out before all had had theirs. */
static bool flush(struct tenant *tenant)
{
    begin_slice(tenant->service);
    while (!list_is_empty(&tenant->unflushed)) {
        output_flush(CONTAINER_OF(list_take_first(&tenant->unflushed), struct session, unflushed));
        if (!service_spend(tenant->service, EFFORT_SYSTEM_CALL))
            break;
    }
    return list_is_empty(&tenant->unflushed);
}

/* True if it has more to do at once. */
static bool take_turn(struct tenant *tenant)
{
    bool is_followed_up = true;
    /* Writing that is left over cuts the turn to one slice, so that readers can catch up. */
    bool is_flushed = flush(tenant);
    for (int slices = 0; slices < 2 && is_followed_up && (is_flushed || slices == 0); slices++) {
        begin_slice(tenant->service);
        is_followed_up = follow_up(tenant);
        if (is_followed_up) {
            is_followed_up = tenant->requests_are_next ? serve(tenant) : fire(tenant);
            tenant->requests_are_next = !tenant->requests_are_next;
        }
        is_flushed = flush(tenant);
    }
    step_settle(tenant->space);
    return !is_followed_up || !is_flushed || !list_is_empty(&tenant->runnable);
}

static void wake_due_tenants(struct service *service)
{
    if (service->is_stopping)
        return;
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
    service_read_clocks(service);
    wake_due_tenants(service);

    /* One that has had its turn waits for the next pass, behind any that have woken by then. */
    const nanos end = service_pace(service) + PASS_TIME;
    list_append_all(&service->ready, &service->resting);
    while (!list_is_empty(&service->ready) && service_pace(service) < end) {
        struct tenant *tenant = CONTAINER_OF(service->ready.next, struct tenant, in_line);
        list_append(&service->resting, &tenant->in_line);
        if (!take_turn(tenant)) {
            list_remove(&tenant->in_line);
            tenant_forget_if_unused(tenant);
        }
    }
    if (service->fake_time.is_on) {
        do
            wake_due_tenants(service);
        while (!service_is_busy(service) && fake_time_step(service));
    }
    if (!service_is_busy(service))
        service->next_reading_by =
            nanos_max(service_pace(service), service_deadline(service, KERNEL_MONOTONIC));
    return service_is_busy(service);
}

void turn_store_changed(struct service *service)
{
    /* The loop may have slept since they were last read. */
    if (service->held_leases.length > 0)
        service_read_clocks(service);
    lease_start_released(service);
    for (struct list *link = service->holding.next, *next; link != &service->holding; link = next) {
        struct session *session = CONTAINER_OF(link, struct session, holding);
        next = link->next;
        if (!service_awaits(service, outbox_first_ticket(&session->outbox))) {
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

void turn_abandon(struct service *service)
{
    LIST_FOR_EACH (link, &service->sessions) {
        struct session *session = CONTAINER_OF(link, struct session, link);
        session_lose_link(session);
        output_go_deaf(session);
    }
    turn_stop(service);
    while (turn_pass(service))
        continue;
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
    spool_clear(&service->held_leases);
    arguments_free(&service->arguments);
    free(service);
}
