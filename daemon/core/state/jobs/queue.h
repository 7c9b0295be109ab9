/* A queue holds the jobs that are ready, and the workers that have room. When it has both, it lists
 * itself in its namespace, and a later step pairs them. It exists while it has a worker, or a timer
 * names it. */
#pragma once

#include "daemon/core/state/jobs/job.h"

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

/* Finds or makes the queue, and pins it. */
struct queue *queue_pin(struct space *space, struct text name, struct fault *fault);
void queue_unpin(struct queue *queue);
void queue_destroy(void *queue);

bool queue_can_assign(const struct queue *queue);

/* Call after any change that may let it assign a job. */
void queue_reconsider(struct queue *queue);
