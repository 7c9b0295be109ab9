#include "daemon/core/timer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "daemon/core/internal.h"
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

static nanos first_of(const struct timer *timer)
{
    if (timer->details)
        return timer->details->first;
    return timer->start == START_AT ? timer->due : timer->span;
}

struct timer_spec timer_spec_of(const struct timer *timer)
{
    const struct details *details = timer_details(timer);
    struct timer_spec spec = timer_spec_defaults;
    spec.name = timer_name(timer);
    spec.clock = clock_name(timer->clock);
    spec.payload = details->payload;
    spec.start = timer->start;
    spec.first = first_of(timer);
    spec.zone = details->zone;
    spec.terms = details->terms;
    spec.missed = timer->missed;
    spec.lifetime = timer->lifetime;
    spec.priority = (int8_t)((int)(timer->node.rank >> RANK_ID_BITS) + INT8_MIN);
    spec.paused = timer->paused;
    if (details->dates) {
        spec.calendar = &details->dates->calendar;
        spec.expression = (struct text){details->dates->expression, details->dates->length};
    }
    if (details->job) {
        spec.queue = queue_name(details->job->queue);
        spec.job = details->job->terms;
    }
    return spec;
}

static size_t size_of(const struct timer *timer)
{
    return sizeof *timer + timer->link.length;
}

static struct timer *allocate_bare(struct space *space, size_t size, struct fault *fault)
{
    if (!quota_charge(&space->quota, size + QUOTA_OVERHEAD, fault))
        return NULL;
    struct timer *timer = slab_allocate(&space->core->slabs, size);
    if (!timer) {
        quota_refund(&space->quota, size + QUOTA_OVERHEAD);
        (void)REFUSE_NO_MEMORY(fault);
    }
    return timer;
}

static void free_bare(struct timer *timer)
{
    quota_refund(&timer_space(timer)->quota, size_of(timer) + QUOTA_OVERHEAD);
    slab_free(timer, size_of(timer));
}

size_t timer_cost(const struct timer *timer)
{
    const struct details *details = timer->details;
    size_t cost = size_of(timer) + QUOTA_OVERHEAD;
    if (details)
        cost += sizeof *details + QUOTA_OVERHEAD + quota_cost_of(details->payload);
    if (details && details->dates)
        cost += sizeof *details->dates + details->dates->length + QUOTA_OVERHEAD;
    if (details && details->job)
        cost += sizeof *details->job + QUOTA_OVERHEAD;
    return cost;
}

bool timer_add_details(struct timer *timer, struct fault *fault)
{
    if (timer->details)
        return true;
    struct details *details = quota_allocate(&timer_space(timer)->quota, sizeof *details, fault);
    if (!details)
        return false;
    *details = plain_details;
    details->first = first_of(timer);
    details->timer = timer;
    list_init(&details->owned);
    timer->details = details;
    return true;
}

static bool is_plain(const struct timer_spec *spec)
{
    return spec_terms_equal(&spec->terms, &plain_details.terms) && !spec->payload.bytes &&
           !spec->zone && !spec->queue.bytes && spec->lifetime != LIFETIME_CONNECTION;
}

static bool fill_details(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    struct space *space = timer_space(timer);
    if (!timer_add_details(timer, fault))
        return false;
    struct details *details = timer->details;
    details->first = spec->first;
    details->zone = spec->zone;
    if (spec->terms.retain > 0 && !heap_reserve(&space->retained))
        return REFUSE_NO_MEMORY(fault);
    details->terms = spec->terms;

    if (spec->calendar) {
        const size_t length = spec->expression.length;
        details->dates = quota_allocate(&space->quota, sizeof *details->dates + length, fault);
        if (!details->dates)
            return false;
        details->dates->calendar = *spec->calendar;
        details->dates->length = length;
        memcpy(details->dates->expression, spec->expression.bytes, length);
    }
    if (spec->queue.bytes) {
        details->job = job_new(timer, spec, fault);
        if (!details->job)
            return false;
    }
    return quota_copy(&space->quota, spec->payload, &details->payload, fault);
}

/* Lets go of all that ties it to its name, its clock and its owner. */
static void detach(struct timer *timer)
{
    place_dequeue(timer);
    clock_unreserve(timer->clock);
    group_leave(timer);
    if (!timer->details)
        return;
    if (timer->details->terms.retain > 0)
        heap_unreserve(&timer_space(timer)->retained);
    list_remove(&timer->details->owned);
    timer->details->owner = NULL;
}

static void free_details(struct timer *timer)
{
    struct details *details = timer->details;
    if (!details)
        return;
    struct quota *quota = &timer_space(timer)->quota;
    quota_free_copy(quota, &details->payload);
    if (details->dates)
        quota_free(quota, details->dates, sizeof *details->dates + details->dates->length);
    quota_free(quota, details, sizeof *details);
    timer->details = NULL;
}

static void free_job(struct timer *timer)
{
    if (timer->details && timer->details->job) {
        job_free(timer->details->job);
        timer->details->job = NULL;
    }
}

void timer_discard(struct timer *timer)
{
    detach(timer);
    free_job(timer);
    free_details(timer);
    free_bare(timer);
}

struct timer *timer_prepare(struct clock *clock, struct table_key key,
                            const struct timer_spec *spec, struct fault *fault)
{
    struct space *space = clock->space;
    struct timer *timer = allocate_bare(space, sizeof *timer + key.text.length, fault);
    if (!timer)
        return NULL;
    *timer = (struct timer){
        .start = spec->start & 7,
        .missed = spec->missed & 3,
        .lifetime = spec->lifetime & 3,
        .paused = spec->paused,
        .node.rank = (uint64_t)(spec->priority - INT8_MIN) << RANK_ID_BITS,
        .clock = clock,
    };
    table_label(&space->timers, timer, key);

    const bool has_room = clock_reserve(clock) || REFUSE_NO_MEMORY(fault);
    if (!has_room || !group_join(timer, fault)) {
        if (has_room)
            clock_unreserve(clock);
        free_bare(timer);
        return NULL;
    }
    if (!is_plain(spec) && !fill_details(timer, spec, fault)) {
        timer_discard(timer);
        return NULL;
    }
    return timer;
}

static void withdraw(struct timer *timer)
{
    struct space *space = timer_space(timer);
    detach(timer);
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

void timer_remove(struct timer *timer)
{
    struct space *space = timer_space(timer);
    const struct job *job = timer_details(timer)->job;
    struct table *table = timer->withdrawn ? &space->withdrawn : &space->timers;
    /* The bucket comes from memory while the heap is being mended. */
    table_prefetch(table, timer->link.hash);
    place_dequeue(timer);
    table_remove(table, &timer->link);
    if (job && job->state == JOB_ASSIGNED) {
        withdraw(timer);
        unsaved_add_timer(timer);
        return;
    }
    if (!timer->withdrawn)
        detach(timer);
    free_job(timer);
    space->core->unsaved.durable_timers -= timer_is_durable(timer);
    timer->is_gone = true;
    unsaved_add_timer(timer);
    assert(space->ended_count < EVENTS_PER_CALL);
    space->ended[space->ended_count++] = timer;
}

void timer_bury(struct timer *timer)
{
    struct space *space = timer_space(timer);
    free_details(timer);
    quota_refund(&space->quota, size_of(timer) + QUOTA_OVERHEAD);
    if (!timer->is_unsaved) {
        timer_destroy(timer);
        return;
    }
    /* It stays on the unsaved list as its own tombstone, and may outlast its clock there. */
    timer->clock = space->kernel_clocks[KERNEL_BOOTTIME];
    timer->is_buried = true;
}

void timer_destroy(void *timer)
{
    struct details *details = ((struct timer *)timer)->details;
    if (details) {
        job_destroy(details->job);
        free((void *)details->payload.bytes);
        free(details->dates);
        free(details);
    }
    slab_free(timer, size_of(timer));
}

void timer_cancel(struct timer *timer)
{
    space_emit(timer_space(timer), EVENT_CANCELLED, timer);
    timer_remove(timer);
}

void timer_clear_events(struct space *space)
{
    space->event_count = 0;
    while (space->ended_count > 0)
        timer_bury(space->ended[--space->ended_count]);
}
