#include "daemon/rpc/turn.h"

#include "daemon/core/owner.h"
#include "daemon/core/queue.h"
#include "daemon/rpc/dispatch.h"

#define SLICE_TIME (200 * MICROSECOND)

/* How many steps a connection gets before the next one's turn. */
#define STEPS_IN_A_ROW 64

static void begin_slice(struct service *service)
{
    service->slice_end = core_now(service->options.core, KERNEL_MONOTONIC) + SLICE_TIME;
}

static bool has_clearing_to_do(const struct tenant *tenant)
{
    return (tenant->prompt_clearing > 0 || tenant->service->is_stopping) &&
           !list_is_empty(&tenant->space->departed);
}

static bool has_assigning_to_do(const struct tenant *tenant)
{
    return !list_is_empty(&tenant->space->ready_queues) && !tenant->service->is_stopping;
}

/* Does what follows from the last step. False if the slice ran out first. */
static bool follow_up(struct tenant *tenant)
{
    struct space *space = tenant->space;
    while (tenant_deliver(tenant)) {
        if (tenant->answering) {
            dispatch_send_reply(tenant->answering);
            continue;
        }
        if (tenant->replay.subscription) {
            replay_step(&tenant->replay);
        } else if (has_clearing_to_do(tenant)) {
            tenant->prompt_clearing -= tenant->prompt_clearing > 0;
            owner_clear_some(CONTAINER_OF(space->departed.next, struct owner, link));
        } else if (has_assigning_to_do(tenant)) {
            queue_assign_one(space);
        } else {
            return true;
        }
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

bool turn_take(struct tenant *tenant)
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
