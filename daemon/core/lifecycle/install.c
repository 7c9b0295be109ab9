#include "daemon/core/lifecycle/install.h"

#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/owner.h"

void install_discard(struct timer *timer)
{
    retire_detach(timer);
    heaps_unreserve_watch(timer);
    alloc_strip(timer);
    alloc_free(timer);
}

struct timer *install_prepare(struct clock *clock, struct table_key key,
                              const struct timer_spec *spec, enum timer_form least,
                              struct fault *fault)
{
    struct timer *timer = alloc_timer(clock, key, spec, least, fault);
    if (!timer)
        return NULL;
    const bool has_room = heaps_reserve(timer) || REFUSE_NO_MEMORY(fault);
    if (has_room && group_join(timer, fault))
        return timer;
    if (has_room) {
        heaps_unreserve(timer);
        heaps_unreserve_watch(timer);
    }
    alloc_strip(timer);
    alloc_free(timer);
    return NULL;
}

size_t install_credit_for(const struct timer *timer)
{
    return timer ? alloc_cost(timer) + policy_refund_on_leaving(timer_policy(timer)) : 0;
}

void install_with_id(struct timer *timer, uint64_t id, bool withdrawn)
{
    struct space *space = timer_space(timer);
    timer->node.rank |= id;
    space->core->unsaved.durable_timers += timer_is_durable(timer);
    if (withdrawn) {
        retire_withdraw(timer);
        return;
    }
    table_insert(&space->timers, &timer->link);
    if (timer_details(timer)->extras) {
        chain_join(timer);
        watch_arm(timer);
    }
}

void install_inherit(struct timer *timer, struct timer *old)
{
    if (old && timer_job(old) && !history_is_blank(&timer_job(old)->history) && timer_policy(timer))
        history_move(timer_job(old), alloc_job(timer));
    if (!old || !timer_details(old)->extras || !timer_details(timer)->extras)
        return;
    /* Its age counts from now, but failures and what was reported of them belong to the name. */
    struct alerts *alerts = &timer->details->extras->alerts;
    const nanos fresh_at = alerts->fresh_at;
    *alerts = old->details->extras->alerts;
    alerts->fresh_at = fresh_at;
    alerts->has_reported_overdue = false;
}

void install_take_name(struct timer *timer, struct timer *old, struct owner *owner)
{
    struct space *space = timer_space(timer);
    space_emit(space, old ? EVENT_REPLACED : EVENT_CREATED, timer);
    if (old) {
        retire_discard(old, REVOKED_REPLACED);
        old->has_heir = true;
    }
    install_with_id(timer, space_take_id(space), false);
    if (timer->lifetime == LIFETIME_CONNECTION)
        owner_add_timer(owner, timer);
    heaps_enqueue(timer);
    unsaved_add_timer(timer);
}
