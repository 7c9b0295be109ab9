/* How a timer's jobs are handled: their queue, their terms and where failures are reported.
 * Timers that agree on all of these share one policy, which never changes. */
#pragma once

#include "daemon/core/space.h"

struct policy {
    struct table_link link;
    uint32_t timers;
    struct policy_key {
        struct job_terms terms;
        struct queue *queue;
        struct queue *failure_queue; /* or NULL */
    } key;
};
