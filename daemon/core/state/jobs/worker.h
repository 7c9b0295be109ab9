/* A worker is one connection's order for the jobs of one queue. While it has room, it stands in the
 * queue's line, and goes to the back each time that it is served. It lasts until it has stopped
 * taking and has no job left. */
#pragma once

#include "daemon/core/state/jobs/queue.h"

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

/* Keeps up to `prefetch` jobs assigned to the owner; 0 stops. step_once does the assigning. */
bool worker_take(struct owner *owner, struct text name, uint32_t prefetch, uint64_t *waiting,
                 struct fault *fault);
void worker_stop(struct worker *worker);

/* A silent owner gets no job from a queue that has a responsive worker. */
void worker_set_silent(struct owner *owner, bool silent);

void worker_give_job(struct worker *worker, struct job *job);
void worker_take_back_job(struct worker *worker, struct job *job);

/* Puts it in line or takes it out, or frees it if it has stopped and has no job. */
void worker_reconsider(struct worker *worker);
