#include "daemon/core/state/jobs/policy.h"

#include "daemon/core/state/jobs/queue.h"

_Static_assert(sizeof(struct policy_key) == sizeof(struct job_terms) + 2 * sizeof(struct queue *),
               "a key is compared as bytes, so it must have no padding");

/* Timers tend to come in runs with one policy, and comparing is cheaper than hashing. */
static bool suits(const struct policy *policy, const struct timer_spec *spec)
{
    const struct policy_key *key = &policy->key;
    return memcmp(&key->terms, &spec->job, sizeof key->terms) == 0 &&
           text_equal(queue_name(key->queue), spec->queue) &&
           (key->failure_queue ? text_equal(queue_name(key->failure_queue), spec->failure_queue)
                               : !spec->failure_queue.bytes);
}

static void unpin_queues(const struct policy_key *key)
{
    if (key->queue)
        queue_unpin(key->queue);
    if (key->failure_queue)
        queue_unpin(key->failure_queue);
}

static struct policy *find_or_make(struct space *space, const struct timer_spec *spec,
                                   struct fault *fault)
{
    struct policy_key key = {spec->job, queue_pin(space, spec->queue, fault), NULL};
    if (key.queue && spec->failure_queue.bytes)
        key.failure_queue = queue_pin(space, spec->failure_queue, fault);
    if (!key.queue || (spec->failure_queue.bytes && !key.failure_queue)) {
        unpin_queues(&key);
        return NULL;
    }
    const struct table_key label =
        table_key(&space->policies, (struct text){(const char *)&key, sizeof key});
    struct policy *known = table_lookup(&space->policies, label);
    struct policy *made = known ? NULL : quota_allocate(&space->quota, sizeof *made, fault);
    if (!made) {
        unpin_queues(&key);
        return known;
    }
    made->timers = 0;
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
    table_remove(&space->policies, &policy->link);
    unpin_queues(&policy->key);
    quota_free(&space->quota, policy, sizeof *policy);
}

struct policy *policy_join(struct space *space, const struct timer_spec *spec, struct fault *fault)
{
    if (!space->recent_policy || !suits(space->recent_policy, spec))
        space->recent_policy = find_or_make(space, spec, fault);
    struct policy *policy = space->recent_policy;
    if (!policy)
        return NULL;
    if (heap_reserve_both(&policy->key.queue->ready, &space->job_deadlines)) {
        policy->timers++;
        return policy;
    }
    free_if_unused(policy);
    (void)REFUSE_NO_MEMORY(fault);
    return NULL;
}

void policy_leave(struct policy *policy)
{
    heap_unreserve(&policy->key.queue->ready);
    heap_unreserve(&policy->key.queue->space->job_deadlines);
    policy->timers--;
    free_if_unused(policy);
}

size_t policy_refund_on_leaving(const struct policy *policy)
{
    return policy && policy->timers == 1 ? sizeof *policy + QUOTA_OVERHEAD : 0;
}
