#include "daemon/rpc/tenant.h"

#include <stdlib.h>

#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/rpc/lease.h"
#include "daemon/rpc/output.h"

#define FEWEST_JOBS_IN_A_WRITE 8

struct tenant *tenant_of_space(struct service *service, struct space *space)
{
    if (space->context)
        return space->context;
    struct tenant *tenant = calloc(1, sizeof *tenant);
    if (!tenant)
        return NULL;
    tenant->service = service;
    tenant->space = space;
    list_init(&tenant->link);
    list_init(&tenant->in_line);
    list_init(&tenant->runnable);
    list_init(&tenant->unflushed);
    list_append(&service->tenants, &tenant->link);
    topics_init(&tenant->subscriptions.topics, space);
    recent_init(&tenant->recent, space, service->started.of[KERNEL_REALTIME]);
    replay_init(&tenant->replay, &tenant->recent);
    space->context = tenant;
    return tenant;
}

void tenant_free(struct tenant *tenant)
{
    tenant->space->context = NULL;
    list_remove(&tenant->link);
    list_remove(&tenant->in_line);
    topics_free(&tenant->subscriptions.topics);
    recent_free(&tenant->recent);
    buffer_free(&tenant->replay.line);
    buffer_free(&tenant->delivery.line);
    free(tenant);
}

void tenant_forget_if_unused(struct tenant *tenant)
{
    struct space *space = tenant->space;
    if (tenant->sessions > 0 || !space_is_unused(space))
        return;
    tenant_free(tenant);
    core_forget_space(space->core, space);
}

/* Absent if there was no memory for it. */
static struct text line_of(struct tenant *tenant, const struct event *event)
{
    struct buffer *line = &tenant->delivery.line;
    if (line->length == 0 && !line->failed)
        encode_event(line, event);
    return line->failed ? (struct text){0} : buffer_text(line);
}

static void note_firing(struct tenant *tenant, const struct event *event)
{
    const struct firing *firing = &event->firing;
    const struct clock *clock = event->timer->clock;
    tenant->fired++;
    tenant->service->fired++;
    /* Lateness within a tick is the client's choice, and says nothing of the daemon. */
    if (clock->kind == KERNEL_OWNED)
        lateness_add(&tenant->lateness, firing->late);
    else if (clock->kind == OWN_SCALED)
        lateness_add(&tenant->lateness,
                     scale_wait(nanos_min(firing->late, NEVER / 1000), 0, clock->scale));
    const struct fired fired = encode_fired_of(event->timer, firing);
    recent_add(&tenant->recent, &fired);
    tenant->service->effort += fired.payload.length / BYTES_PER_EFFORT;
}

/* The commit that the event must not leave before, or 0. */
static uint64_t ticket_of(const struct tenant *tenant, const struct event *event)
{
    const struct service_options *options = &tenant->service->options;
    const uint64_t ticket = tenant->space->latest_ticket;
    const bool must_wait = options->holds_events && timer_is_durable(event->timer) &&
                           ticket > options->core->unsaved.saved_ticket;
    if (must_wait)
        return ticket;
    const bool has_own =
        event->kind == EVENT_ASSIGNED && event->ticket > options->core->unsaved.saved_ticket;
    return has_own ? event->ticket : 0;
}

static void assign(struct tenant *tenant, const struct event *event)
{
    struct job *job = timer_job(event->timer);
    struct session *session = job->worker->post.owner->context;
    output_to_worker(session, line_of(tenant, event), ticket_of(tenant, event));
    lease_hold(tenant, job, session->outbox.last_ticket);
    /* A worker can work on one half of its jobs while the other half is being made ready. */
    const uint32_t half = job->worker->prefetch / 2;
    if (++session->unflushed_jobs >= FEWEST_JOBS_IN_A_WRITE && session->unflushed_jobs >= half &&
        !list_is_empty(&session->unflushed))
        output_flush(session);
}

static enum interest interest_in(enum event_kind kind)
{
    return event_is_change(kind)   ? INTEREST_CHANGES
           : event_is_of_run(kind) ? INTEREST_RUNS
                                   : INTEREST_FIRINGS;
}

/* False if no subscription can want it. */
static bool begin_event(struct tenant *tenant, const struct event *event)
{
    struct delivery *delivery = &tenant->delivery;
    const enum interest interest = interest_in(event->kind);
    if (interest == INTEREST_CHANGES)
        audit_change(&tenant->audit, event);
    if (interest != INTEREST_FIRINGS && tenant->subscriptions.interested[interest] == 0)
        return false;
    buffer_reset(&delivery->line, 4 * KIB);
    if (event->kind == EVENT_ASSIGNED) {
        assign(tenant, event);
        return false;
    }
    if (event->kind == EVENT_REVOKED) {
        output_to_worker(event->revocation.owner->context, line_of(tenant, event),
                         ticket_of(tenant, event));
        return false;
    }
    if (event->kind == EVENT_FIRED)
        note_firing(tenant, event);
    delivery->is_heard = false;
    delivery->stamp++;
    topics_start_walk(&delivery->audience, &tenant->subscriptions.topics, timer_name(event->timer),
                      interest);
    return true;
}

/* False if the slice ran out first. */
static bool tell_subscribers(struct tenant *tenant, const struct event *event)
{
    struct delivery *delivery = &tenant->delivery;
    for (const struct subscription *match; subscriptions_walk_on(&delivery->audience, &match);) {
        struct session *session = match ? match->subscriber->session : NULL;
        if (session && session->stamp != delivery->stamp) {
            session->stamp = delivery->stamp;
            delivery->is_heard = true;
            output_notify(session, line_of(tenant, event), ticket_of(tenant, event));
        }
        if (!service_spend(tenant->service, EFFORT_MATCH))
            return false;
    }
    tenant->unheard += event->kind == EVENT_FIRED && !delivery->is_heard;
    return true;
}

bool tenant_deliver(struct tenant *tenant)
{
    struct space *space = tenant->space;
    struct delivery *delivery = &tenant->delivery;
    for (; delivery->event < space->event_count; delivery->event++) {
        const struct event *event = &space->events[delivery->event];
        if (!delivery->has_begun && !begin_event(tenant, event))
            continue;
        delivery->has_begun = !tell_subscribers(tenant, event);
        if (delivery->has_begun)
            return false;
        tenant->service->effort += delivery->line.length / BYTES_PER_EFFORT;
    }
    delivery->event = 0;
    tenant->audit.actor = NULL;
    tenant->audit.had_history = false;
    step_clear_events(space);
    return true;
}
