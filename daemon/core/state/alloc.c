#include "daemon/core/state/alloc.h"

#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/jobs/report_text.h"

_Static_assert(sizeof(struct details) <= SLAB_LARGEST && sizeof(struct job) <= SLAB_LARGEST,
               "only a slab can promise a block");

static struct slab_pool *slabs_of(const struct timer *timer)
{
    return &timer_space(timer)->core->memory.slabs;
}

static size_t block_size(const struct timer *timer)
{
    const size_t size = sizeof *timer + timer->link.length;
    return timer->has_inset ? size + sizeof(struct inset) + timer_inset(timer)->room : size;
}

/* A payload that has a block of its own, or absent. */
static struct text outlying_payload(const struct timer *timer)
{
    const struct text payload = timer_details(timer)->payload;
    return timer->has_inset && payload.bytes == timer_inset(timer)->bytes ? (struct text){0}
                                                                          : payload;
}

size_t alloc_cost(const struct timer *timer)
{
    const struct policy *policy = timer_policy(timer);
    size_t cost = block_size(timer) + QUOTA_OVERHEAD;
    if (timer->has_details || policy)
        cost += sizeof(struct details) + QUOTA_OVERHEAD;
    if (timer->has_details)
        cost += quota_cost_of(outlying_payload(timer)) + extras_cost(timer->details->extras);
    if (timer->has_details && timer->details->dates)
        cost += dates_size(timer->details->dates) + QUOTA_OVERHEAD;
    if (policy)
        cost += sizeof(struct job) + QUOTA_OVERHEAD;
    if (policy && policy->key.failure_queue)
        cost += report_text_room(timer) * report_text_kinds(timer);
    return cost;
}

static void adopt_details(struct timer *timer, struct details *details)
{
    *details = plain_details;
    details->first = timer_first(timer);
    details->payload = timer_payload(timer);
    details->policy = timer->policy;
    details->timer = timer;
    list_init(&details->owned);
    timer->details = details;
    timer->has_details = true;
}

bool alloc_details(struct timer *timer, struct fault *fault)
{
    if (timer->has_details)
        return true;
    const size_t size = sizeof(struct details);
    struct quota *quota = &timer_space(timer)->quota;
    if (timer->policy) {
        adopt_details(timer, slab_claim(slabs_of(timer), size));
        return true;
    }
    if (!quota_charge(quota, size + QUOTA_OVERHEAD, fault))
        return false;
    struct details *details = slab_allocate(slabs_of(timer), size);
    if (!details) {
        quota_refund(quota, size + QUOTA_OVERHEAD);
        return REFUSE_NO_MEMORY(fault);
    }
    adopt_details(timer, details);
    return true;
}

struct job *alloc_job(struct timer *timer)
{
    if (timer_job(timer))
        return timer_job(timer);
    alloc_details(timer, NULL);
    struct job *job = slab_claim(slabs_of(timer), sizeof *job);
    *job = (struct job){.timer = timer, .lane = timer->details->policy->key.lane};
    list_init(&job->with_worker);
    list_init(&job->open);
    job_queue(job)->jobs_in[JOB_NONE]++;
    timer->details->job = job;
    return job;
}

struct backlog *alloc_backlog(struct timer *timer)
{
    struct quota *quota = &timer_space(timer)->quota;
    if (!timer->details->extras) {
        timer->details->extras = extras_new(timer->details, NULL);
        quota_force(quota, extras_cost(timer->details->extras));
    }
    struct extras *extras = timer->details->extras;
    if (extras && (extras->backlog.room > 0 || backlog_reserve(&extras->backlog, quota, 1)))
        return &extras->backlog;
    return NULL;
}

void alloc_trim(struct timer *timer)
{
    struct extras *extras = timer_details(timer)->extras;
    if (!extras || extras->is_permanent || extras->backlog.count > 0)
        return;
    quota_refund(&timer_space(timer)->quota, extras_cost(extras));
    extras_free(extras);
    timer->details->extras = NULL;
}

static void fill_inset(struct timer *timer, struct text payload)
{
    struct inset *inset = (struct inset *)timer_inset(timer);
    inset->length = (uint8_t)payload.length;
    memmove(inset->bytes, payload.bytes, payload.length);
}

bool alloc_overwrite_payload(struct timer *timer, struct text payload)
{
    /* The room for a report depends on the payload. */
    if (timer->has_details || !timer->has_inset || payload.length > timer_inset(timer)->room ||
        (timer->policy && timer->policy->key.failure_queue))
        return false;
    fill_inset(timer, payload);
    return true;
}

void alloc_trade_details(struct timer *timer, struct timer *draft)
{
    struct details *fresh = draft->details;
    if (timer->has_details) {
        timer->details->payload = outlying_payload(timer);
        timer->details->timer = draft;
        draft->details = timer->details;
    } else {
        draft->has_details = false;
        draft->policy = timer->policy;
    }
    fresh->timer = timer;
    timer->details = fresh;
    timer->has_details = true;
}

static bool can_do_without_details(const struct timer_spec *spec)
{
    return spec_terms_equal(&spec->terms, &plain_details.terms) && !spec->zone && !spec->wake &&
           !spec_repeats(spec) && spec->payload.length <= UINT8_MAX &&
           spec->lifetime != LIFETIME_CONNECTION && !extras_are_needed(spec);
}

static bool fill_details(struct timer *timer, const struct timer_spec *spec)
{
    struct slab_pool *slabs = slabs_of(timer);
    struct details *details = slab_allocate(slabs, sizeof *details);
    if (!details)
        return false;
    adopt_details(timer, details);
    details->first = spec->first;
    details->zone = spec->zone;
    details->terms = spec->terms;
    details->wakes = spec->wake;
    if (extras_are_needed(spec)) {
        details->extras = extras_new(details, spec);
        if (!details->extras)
            return false;
    }
    if (spec_dates(spec)) {
        details->dates = slab_allocate(slabs, dates_size(spec_dates(spec)));
        if (!details->dates)
            return false;
        memcpy(details->dates, spec_dates(spec), dates_size(spec_dates(spec)));
    }
    return slab_copy(slabs, spec->payload, &details->payload);
}

static bool promise_job(struct timer *timer)
{
    struct slab_pool *slabs = slabs_of(timer);
    if (!slab_promise(slabs, sizeof(struct job)))
        return false;
    if (timer->has_details || slab_promise(slabs, sizeof(struct details)))
        return true;
    slab_release(slabs, sizeof(struct job));
    return false;
}

static bool add_policy(struct timer *timer, const struct timer_spec *spec, struct fault *fault)
{
    struct policy *policy = policy_join(timer_space(timer), spec, fault);
    if (!policy)
        return false;
    if (!promise_job(timer)) {
        policy_leave(policy);
        return false;
    }
    *(timer->has_details ? &timer->details->policy : &timer->policy) = policy;
    return true;
}

/* With room in its backlog, so that it can always be told of its head's job. */
static bool add_head(struct timer *timer, struct fault *fault)
{
    struct extras *extras = timer->details->extras;
    extras->head = chain_pin(timer_space(timer), timer_head(timer), fault);
    return extras->head && alloc_backlog(timer);
}

struct timer *alloc_timer(struct clock *clock, struct table_key key, const struct timer_spec *spec,
                          bool needs_details, struct fault *fault)
{
    struct space *space = clock->space;
    const bool has_details = needs_details || !can_do_without_details(spec);
    const bool has_inset = spec->payload.bytes && !has_details;
    const size_t inset_size = has_inset ? sizeof(struct inset) + spec->payload.length : 0;
    struct timer *timer =
        slab_allocate(&space->core->memory.slabs, sizeof *timer + key.text.length + inset_size);
    if (!timer)
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    *timer = (struct timer){
        .start = spec->start & 7,
        .missed = spec->missed & 3,
        .lifetime = spec->lifetime & 3,
        .paused = spec->paused,
        .has_inset = has_inset,
        .spec_changed = true,
        .node.rank = (uint64_t)(spec->priority - INT8_MIN) << RANK_ID_BITS,
        .clock = clock,
    };
    table_label(&space->timers, timer, key);
    if (has_inset) {
        ((struct inset *)timer_inset(timer))->room = (uint8_t)spec->payload.length;
        fill_inset(timer, spec->payload);
    }
    if ((has_details && !fill_details(timer, spec)) ||
        (spec->queue.bytes && !add_policy(timer, spec, fault))) {
        alloc_free(timer);
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    }
    quota_force(&space->quota, alloc_cost(timer));
    if (!spec->rare.texts.follows.bytes || add_head(timer, fault))
        return timer;
    alloc_strip(timer);
    alloc_free(timer);
    return (void)REFUSE_NO_MEMORY(fault), NULL;
}

static void free_details(struct timer *timer)
{
    if (timer->has_details) {
        struct details *details = timer->details;
        slab_free_copy(outlying_payload(timer));
        extras_free(details->extras);
        slab_free(details->job, sizeof *details->job);
        slab_free(details->dates, details->dates ? dates_size(details->dates) : 0);
        slab_free(details, sizeof *details);
    }
    timer->has_details = false;
    timer->policy = NULL;
}

void alloc_strip(struct timer *timer)
{
    struct policy *policy = timer_policy(timer);
    struct job *job = timer_job(timer);
    quota_refund(&timer_space(timer)->quota, alloc_cost(timer));
    if (job) {
        history_clear(job);
        job_queue(job)->jobs_in[JOB_NONE]--;
    } else if (policy) {
        slab_release(slabs_of(timer), sizeof *job);
    }
    if (policy && !timer->has_details)
        slab_release(slabs_of(timer), sizeof(struct details));
    if (policy)
        policy_leave(policy);
    if (timer_head(timer).bytes && timer->details->extras->head)
        chain_unpin(timer->details->extras->head);
    free_details(timer);
}

void alloc_free(void *timer)
{
    struct job *job = timer_job(timer);
    if (job) {
        history_clear(job);
        slab_free_copy(job->progress);
    }
    free_details(timer);
    slab_free(timer, block_size(timer));
}
