#include "daemon/core/state/jobs/policy.h"

/* A key is compared as bytes, so any padding at its end is left out. */
#define KEY_BYTES (offsetof(struct policy_key, failure_queue) + sizeof(struct queue *))

_Static_assert(KEY_BYTES == sizeof(struct job_terms) + 3 * sizeof(void *),
               "it has no other padding");

/* Timers tend to come in runs with one policy, and comparing is cheaper than hashing. */
static bool suits(const struct policy *policy, const struct timer_spec *spec)
{
    const struct policy_key *key = &policy->key;
    return memcmp(&key->terms, &spec->job, sizeof key->terms) == 0 &&
           text_equal(queue_name(key->queue), spec->queue) &&
           text_equal(label_name(&key->lane->key->label), spec->key) &&
           text_equal(label_name(&key->lane->road->label), spec->runs_on) &&
           (key->failure_queue ? text_equal(queue_name(key->failure_queue), spec->failure_queue)
                               : !spec->failure_queue.bytes);
}

static void unpin_parts(const struct policy_key *key)
{
    if (key->lane)
        lane_unpin(key->lane);
    if (key->queue)
        queue_unpin(key->queue);
    if (key->failure_queue)
        queue_unpin(key->failure_queue);
}

static struct policy *find_or_make(struct space *space, const struct timer_spec *spec,
                                   struct fault *fault)
{
    struct policy_key key = {spec->job, queue_pin(space, spec->queue, fault), NULL, NULL};
    if (key.queue)
        key.lane = lane_pin(key.queue, spec->key, spec->runs_on, fault);
    if (key.lane && spec->failure_queue.bytes)
        key.failure_queue = queue_pin(space, spec->failure_queue, fault);
    if (!key.lane || (spec->failure_queue.bytes && !key.failure_queue)) {
        unpin_parts(&key);
        return NULL;
    }
    const struct table_key label =
        table_key(&space->policies, (struct text){(const char *)&key, KEY_BYTES});
    struct policy *known = table_lookup(&space->policies, label);
    struct policy *made = known ? NULL : quota_allocate(&space->quota, sizeof *made, fault);
    if (!made) {
        unpin_parts(&key);
        return known;
    }
    made->timers = 0;
    space->policies_with_history += key.terms.history > 0;
    table_label(&space->policies, made, label);
    table_insert(&space->policies, &made->link);
    return made;
}

static void free_if_unused(struct policy *policy)
{
    if (policy->timers > 0)
        return;
    struct space *space = policy->key.queue->space;
    space->recent_policy = NULL;
    space->policies_with_history -= policy->key.terms.history > 0;
    table_remove(&space->policies, &policy->link);
    unpin_parts(&policy->key);
    quota_free(&space->quota, policy, sizeof *policy);
}

struct policy *policy_join(struct space *space, const struct timer_spec *spec, struct fault *fault)
{
    if (!space->recent_policy || !suits(space->recent_policy, spec))
        space->recent_policy = find_or_make(space, spec, fault);
    struct policy *policy = space->recent_policy;
    if (!policy)
        return NULL;
    if (heap_reserve_both(&policy->key.lane->jobs, &space->job_deadlines)) {
        policy->timers++;
        return policy;
    }
    free_if_unused(policy);
    (void)REFUSE_NO_MEMORY(fault);
    return NULL;
}

void policy_leave(struct policy *policy)
{
    heap_unreserve(&policy->key.lane->jobs);
    heap_unreserve(&policy->key.queue->space->job_deadlines);
    policy->timers--;
    free_if_unused(policy);
}

size_t policy_refund_on_leaving(const struct policy *policy)
{
    if (!policy || policy->timers > 1)
        return 0;
    const struct lane *lane = policy->key.lane;
    size_t refund = sizeof *policy + QUOTA_OVERHEAD;
    if (lane->pins == 1)
        refund += sizeof *lane + QUOTA_OVERHEAD;
    if (lane->pins == 1 && lane->key->label.pins == 1)
        refund += sizeof(struct key) + lane->key->label.link.length + QUOTA_OVERHEAD;
    return refund;
}
