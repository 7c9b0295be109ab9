#include "daemon/core/state/alloc.h"

#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/jobs/report_text.h"

_Static_assert(sizeof(struct full_details) <= SLAB_LARGEST && sizeof(struct job) <= SLAB_LARGEST,
               "only a slab can promise a block");

static struct slab_pool *slabs_of(const struct timer *timer)
{
    return &timer_space(timer)->core->memory.slabs;
}

static size_t saving_size(enum lifetime lifetime)
{
    return lifetime == LIFETIME_DURABLE ? sizeof(union saving) : 0;
}

static size_t block_size(const struct timer *timer)
{
    const size_t size = saving_size(timer->lifetime) + sizeof *timer + timer->link.length;
    return timer->has_inset ? size + sizeof(struct inset) + timer_inset(timer)->room : size;
}

static size_t details_size(bool has_annex)
{
    return has_annex ? sizeof(struct full_details) : sizeof(struct details);
}

/* The payload of a timer with details, if that has a block of its own. */
static struct text outlying_payload(const struct timer *timer)
{
    const struct text payload = timer_payload(timer);
    return timer->has_inset && payload.bytes == timer_inset(timer)->bytes ? (struct text){0}
                                                                          : payload;
}

static void point_at_payload(struct details *details, struct text payload)
{
    details->payload = payload.bytes;
    details->payload_length = (uint32_t)payload.length;
}

size_t alloc_cost(const struct timer *timer)
{
    const struct policy *policy = timer_policy(timer);
    size_t cost = block_size(timer) + QUOTA_OVERHEAD;
    if (timer->has_details || policy)
        cost += details_size(policy || timer->details->has_annex) + QUOTA_OVERHEAD;
    if (timer->has_details)
        cost += quota_cost_of(outlying_payload(timer)) + extras_cost(timer->details->extras);
    if (timer_annex(timer)->dates)
        cost += dates_size(timer_annex(timer)->dates) + QUOTA_OVERHEAD;
    if (policy)
        cost += sizeof(struct job) + QUOTA_OVERHEAD;
    if (policy && policy->key.failure_queue)
        cost += report_text_room(timer) * report_text_kinds(timer);
    return cost;
}

static void adopt_details(struct timer *timer, struct details *details, bool has_annex)
{
    *details = (struct details){.every = NO_PERIOD,
                                .first = timer_first(timer),
                                .policy = timer->policy,
                                .has_annex = has_annex};
    point_at_payload(details, timer_payload(timer));
    timer->details = details;
    timer->has_details = true;
    if (!has_annex)
        return;
    struct annex *annex = own_annex(timer);
    *annex = plain_details.annex;
    annex->timer = timer;
    list_init(&annex->owned);
}

bool alloc_details(struct timer *timer, struct fault *fault)
{
    if (timer->has_details)
        return true;
    const size_t size = details_size(timer->policy);
    struct quota *quota = &timer_space(timer)->quota;
    if (timer->policy) {
        adopt_details(timer, slab_claim(slabs_of(timer), size), true);
        return true;
    }
    if (!quota_charge(quota, size + QUOTA_OVERHEAD, fault))
        return false;
    struct details *details = slab_allocate(slabs_of(timer), size);
    if (!details) {
        quota_refund(quota, size + QUOTA_OVERHEAD);
        return REFUSE_NO_MEMORY(fault);
    }
    adopt_details(timer, details, false);
    return true;
}

struct job *alloc_job(struct timer *timer)
{
    if (timer_job(timer))
        return timer_job(timer);
    const struct policy *policy = timer_policy(timer);
    assert(policy);
    alloc_details(timer, NULL);
    struct job *job = slab_claim(slabs_of(timer), sizeof *job);
    *job = (struct job){.timer = timer, .lane = policy->key.lane};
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
        timer->details->extras = extras_new(NULL, NULL);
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
        point_at_payload(timer->details, outlying_payload(timer));
        draft->details = timer->details;
    } else {
        draft->has_details = false;
        draft->policy = timer->policy;
    }
    timer->details = fresh;
    timer->has_details = true;
    if (timer_has_annex(draft))
        own_annex(draft)->timer = draft;
    if (timer_has_annex(timer))
        own_annex(timer)->timer = timer;
}

static enum timer_form form_for(const struct timer_spec *spec, enum timer_form least)
{
    const struct terms *terms = &spec->terms;
    if (least == FORM_FULL || terms->times > 0 || terms->until != NEVER ||
        terms->grace != USUAL_GRACE || terms->jitter > 0 || terms->retain > 0 || spec->zone ||
        spec_dates(spec) || spec->wake)
        return FORM_FULL;
    if (least == FORM_BARE && !spec_repeats(spec) && spec->payload.length <= UINT8_MAX)
        return FORM_BARE;
    return spec->queue.bytes ? FORM_FULL : FORM_DETAILS;
}

static bool fill_annex(struct timer *timer, const struct timer_spec *spec)
{
    struct annex *annex = own_annex(timer);
    annex->times = spec->terms.times;
    annex->until = spec->terms.until;
    annex->grace = spec->terms.grace;
    annex->jitter = spec->terms.jitter;
    annex->retain = spec->terms.retain;
    annex->zone = spec->zone;
    annex->wakes = spec->wake;
    const struct dates *dates = spec_dates(spec);
    annex->dates = dates ? slab_allocate(slabs_of(timer), dates_size(dates)) : NULL;
    if (annex->dates)
        memcpy(annex->dates, dates, dates_size(dates));
    return annex->dates || !dates;
}

static bool fill_details(struct timer *timer, const struct timer_spec *spec, bool has_annex,
                         bool has_extras)
{
    struct details *details = slab_allocate(slabs_of(timer), details_size(has_annex));
    if (!details)
        return false;
    adopt_details(timer, details, has_annex);
    details->every = spec->terms.every;
    details->first = spec->first;
    details->extras = has_extras ? extras_new(own_annex(timer), spec) : NULL;
    struct text payload;
    if ((has_extras && !details->extras) || (has_annex && !fill_annex(timer, spec)) ||
        !slab_copy(slabs_of(timer), spec->payload, &payload))
        return false;
    point_at_payload(details, payload);
    return true;
}

static bool promise_job(struct timer *timer)
{
    struct slab_pool *slabs = slabs_of(timer);
    if (!slab_promise(slabs, sizeof(struct job)))
        return false;
    if (timer->has_details || slab_promise(slabs, sizeof(struct full_details)))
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
    assert(extras);
    extras->head = chain_pin(timer_space(timer), timer_head(timer), fault);
    return extras->head && alloc_backlog(timer);
}

struct timer *alloc_timer(struct clock *clock, struct table_key key, const struct timer_spec *spec,
                          enum timer_form least, struct fault *fault)
{
    struct space *space = clock->space;
    const bool has_extras = extras_are_needed(spec);
    const enum lifetime lifetime = clock_lifetime_of(clock, spec);
    const enum timer_form form =
        has_extras || lifetime == LIFETIME_CONNECTION ? FORM_FULL : form_for(spec, least);
    const bool has_inset = spec->payload.bytes && form == FORM_BARE;
    const size_t inset_size = has_inset ? sizeof(struct inset) + spec->payload.length : 0;
    const size_t before = saving_size(lifetime);
    char *block = slab_allocate(&space->core->memory.slabs,
                                before + sizeof(struct timer) + key.text.length + inset_size);
    if (!block)
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    struct timer *timer = (void *)(block + before);
    if (before > 0)
        timer_saving(timer)->ticket = 0;
    *timer = (struct timer){
        .start = spec->start & 7,
        .missed = spec->missed & 3,
        .lifetime = lifetime & 3,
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
    if ((form != FORM_BARE && !fill_details(timer, spec, form == FORM_FULL, has_extras)) ||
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
        if (timer_annex(timer)->dates)
            slab_free(own_annex(timer)->dates, dates_size(own_annex(timer)->dates));
        slab_free(details, details_size(details->has_annex));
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
        slab_release(slabs_of(timer), sizeof(struct full_details));
    if (policy)
        policy_leave(policy);
    if (timer_head(timer).bytes && timer->details->extras->head)
        chain_unpin(timer->details->extras->head);
    free_details(timer);
}

void alloc_free(void *object)
{
    struct timer *timer = object;
    struct job *job = timer_job(timer);
    if (job) {
        history_clear(job);
        slab_free_copy(job->progress);
    }
    free_details(timer);
    slab_free((char *)timer - saving_size(timer->lifetime), block_size(timer));
}
