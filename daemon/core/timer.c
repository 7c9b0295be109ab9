#include "daemon/core/timer.h"

#include <assert.h>
#include <inttypes.h>

#include "daemon/core/internal.h"
#include "daemon/core/parts.h"
#include "daemon/core/place.h"

const char *const timer_state_words[] = {"done", "failed", "waiting", "paused", "running", NULL};
const struct details plain_details = {.terms = DEFAULT_TERMS};

struct timer *timer_find(struct space *space, struct text name, uint64_t id, struct fault *fault)
{
    struct timer *timer = table_find(&space->timers, name);
    if (timer && (id == 0 || id == timer_id(timer)))
        return timer;
    if (timer)
        fault_set(fault, FAULT_NOT_FOUND, "id", "timer \"%.*s\" has id %" PRIu64 ", not %" PRIu64,
                  TEXT_ARGS(name), timer_id(timer), id);
    else
        fault_set(fault, FAULT_NOT_FOUND, "name", "there is no timer \"%.*s\"", TEXT_ARGS(name));
    return NULL;
}

enum timer_state timer_state(const struct timer *timer)
{
    const struct job *job = timer_details(timer)->job;
    if (timer->place == PLACE_RETAINED)
        return TIMER_DONE;
    if (job && job->state != JOB_NONE)
        return job->state == JOB_FAILED ? TIMER_FAILED : TIMER_WAITING;
    return timer_is_stopped(timer) ? TIMER_PAUSED : TIMER_RUNNING;
}

struct timer_spec timer_spec_of(const struct timer *timer)
{
    const struct details *details = timer_details(timer);
    const struct policy *policy = timer_policy(timer);
    struct timer_spec spec = timer_spec_defaults;
    spec.name = timer_name(timer);
    spec.clock = clock_name(timer->clock);
    spec.payload = timer_payload(timer);
    spec.start = timer->start;
    spec.first = timer_first(timer);
    spec.zone = details->zone;
    spec.terms = details->terms;
    spec.missed = timer->missed;
    spec.lifetime = timer->lifetime;
    spec.priority = (int8_t)((int)(timer->node.rank >> RANK_ID_BITS) + INT8_MIN);
    spec.paused = timer->paused;
    spec.wake = details->wakes;
    if (details->dates) {
        spec.calendar = &details->dates->calendar;
        spec.expression = (struct text){details->dates->expression, details->dates->length};
    }
    if (policy) {
        spec.queue = queue_name(policy->key.queue);
        spec.job = policy->key.terms;
    }
    if (policy && policy->key.failure_queue)
        spec.failure_queue = queue_name(policy->key.failure_queue);
    return spec;
}

/* Lets go of all that ties it to its name, its clock and its owner. */
static void detach(struct timer *timer)
{
    place_dequeue(timer);
    place_unreserve(timer);
    group_leave(timer);
    if (!timer->has_details)
        return;
    list_remove(&timer->details->owned);
    timer->details->owner = NULL;
}

void timer_discard(struct timer *timer)
{
    detach(timer);
    parts_strip(timer);
    parts_destroy(timer);
}

struct timer *timer_prepare(struct clock *clock, struct table_key key,
                            const struct timer_spec *spec, bool needs_details, struct fault *fault)
{
    struct timer *timer = parts_new(clock, key, spec, needs_details, fault);
    if (!timer)
        return NULL;
    const bool has_room = place_reserve(timer) || REFUSE_NO_MEMORY(fault);
    if (has_room && group_join(timer, fault))
        return timer;
    if (has_room)
        place_unreserve(timer);
    parts_strip(timer);
    parts_destroy(timer);
    return NULL;
}

size_t timer_refund_on_removal(const struct timer *timer)
{
    return timer ? parts_cost(timer) + policy_refund_on_leaving(timer_policy(timer)) : 0;
}

static void withdraw(struct timer *timer)
{
    struct space *space = timer_space(timer);
    detach(timer);
    history_clear(timer_job(timer));
    /* Its own clock may now be deleted. */
    timer->clock = space->kernel_clocks[KERNEL_BOOTTIME];
    timer->withdrawn = true;
    table_insert(&space->withdrawn, &timer->link);
}

void timer_install(struct timer *timer, uint64_t id, bool withdrawn)
{
    struct space *space = timer_space(timer);
    timer->node.rank |= id;
    space->core->unsaved.durable_timers += timer_is_durable(timer);
    if (withdrawn)
        withdraw(timer);
    else
        table_insert(&space->timers, &timer->link);
}

void timer_inherit(struct timer *timer, struct timer *old)
{
    if (old && timer_job(old) && !history_is_blank(&timer_job(old)->history) && timer_policy(timer))
        history_move(timer_job(old), parts_claim_job(timer));
}

void timer_take_name(struct timer *timer, struct timer *old, struct owner *owner)
{
    struct space *space = timer_space(timer);
    space_emit(space, old ? EVENT_REPLACED : EVENT_CREATED, timer);
    if (old) {
        job_revoke(timer_job(old), REVOKED_REPLACED);
        timer_remove(old);
    }
    timer_install(timer, space_take_id(space), false);
    if (timer->lifetime == LIFETIME_CONNECTION)
        owner_add_timer(owner, timer);
    place_enqueue(timer);
    unsaved_add_timer(timer);
}

void timer_remove(struct timer *timer)
{
    struct space *space = timer_space(timer);
    struct job *job = timer_job(timer);
    struct table *table = timer->withdrawn ? &space->withdrawn : &space->timers;
    /* The bucket comes from memory while the heap is being mended. */
    table_prefetch(table, timer->link.hash);
    place_dequeue(timer);
    table_remove(table, &timer->link);
    if (job && job->state == JOB_ASSIGNED) {
        withdraw(timer);
        timer->spec_changed = true;
        unsaved_add_timer(timer);
        return;
    }
    if (!timer->withdrawn)
        detach(timer);
    if (job && job->state != JOB_NONE)
        job_enter(job, JOB_NONE, 0);
    space->core->unsaved.durable_timers -= timer_is_durable(timer);
    timer->is_gone = true;
    unsaved_add_timer(timer);
    assert(space->ended_count < EVENTS_PER_CALL);
    space->ended[space->ended_count++] = timer;
}

void timer_cancel(struct timer *timer)
{
    space_emit(timer_space(timer), EVENT_CANCELLED, timer);
    job_revoke(timer_job(timer), REVOKED_CANCELLED);
    timer_remove(timer);
}

static void bury(struct timer *timer)
{
    parts_strip(timer);
    if (!timer->is_unsaved) {
        parts_destroy(timer);
        return;
    }
    /* It stays on the unsaved list as its own tombstone, and may outlast its clock there. */
    timer->clock = timer_space(timer)->kernel_clocks[KERNEL_BOOTTIME];
    timer->is_buried = true;
}

void timer_clear_events(struct space *space)
{
    space->event_count = 0;
    while (space->ended_count > 0)
        bury(space->ended[--space->ended_count]);
}
