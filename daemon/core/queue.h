/* Queues, and the workers that take their jobs in turn. A queue exists while it has a worker, or a
 * timer names it. */
#pragma once

#include "daemon/core/job.h"

struct queue {
    struct table_link link;
    struct space *space;
    struct heap ready; /* its `reserved` counts the queue's timers */
    uint64_t jobs_in[JOB_STATE_COUNT];
    uint64_t failing;      /* timers whose last run failed */
    uint32_t workers;      /* those that are taking */
    uint32_t responsive;   /* those of them that are not silent */
    uint32_t pins;         /* policies, and all workers, some of which only finish what they have */
    struct list line;      /* workers with room, the next to be served first */
    struct list bench;     /* silent workers that were passed over for responsive ones */
    struct list attention; /* in the space's ready_queues */
    char name[];
};

/* One owner's standing order on one queue. */
struct worker {
    struct table_link link;
    struct post {
        struct owner *owner;
        struct queue *queue;
    } post;
    uint32_t prefetch;
    uint32_t job_count;
    struct list jobs;
    struct list in_line; /* in its queue's line or bench, or its owner's resting */
    struct list owned;
};

static inline struct text queue_name(const struct queue *queue)
{
    return (struct text){queue->name, queue->link.length};
}

/* Jobs that no worker has, whether or not they could be assigned now. */
static inline uint64_t queue_waiting(const struct queue *queue)
{
    return queue->jobs_in[JOB_PARKED] + queue->jobs_in[JOB_READY] + queue->jobs_in[JOB_BACKOFF];
}

/* NULL if the timer has none. */
static inline struct queue *queue_of_timer(const struct timer *timer)
{
    return timer_policy(timer) ? timer_policy(timer)->key.queue : NULL;
}

/* How long its oldest ready job has been ready, or 0 if it has none. */
nanos queue_oldest_wait(const struct queue *queue);

/* Keeps up to `prefetch` jobs assigned to the owner; 0 stops. step_once does the assigning. */
bool queue_take(struct owner *owner, struct text name, uint32_t prefetch, uint64_t *waiting,
                struct fault *fault);

/* A silent owner gets no job from a queue that has a responsive worker. */
void queue_set_silent(struct owner *owner, bool silent);

/* The part of step_once that assigns a job. False if there was nothing to look at. */
bool queue_assign_one(struct space *space);
