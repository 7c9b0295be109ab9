/* How a timer's jobs are handled: their lane, their terms and where failures are reported.
 * Timers that agree on all of these share one policy, which never changes. */
#pragma once

#include "daemon/core/state/jobs/lane.h"

struct policy {
    struct table_link link;
    uint32_t timers;
    struct policy_key {
        struct job_terms terms;
        struct queue *queue;
        struct lane *lane;
        struct queue *failure_queue; /* or NULL */
    } key;
};

/* Finds or makes the policy, and takes a job's room in its lane and among the deadlines. */
struct policy *policy_join(struct space *space, const struct timer_spec *spec, struct fault *fault);
void policy_leave(struct policy *policy);

/* Takes NULL. */
size_t policy_refund_on_leaving(const struct policy *policy);
