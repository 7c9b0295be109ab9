/* A firing that a worker must acknowledge: its attempts, its lease and how the last one went. */
#pragma once

#include "daemon/core/timer.h"

enum job_state {
    JOB_NONE,   /* the timer has no job just now */
    JOB_PARKED, /* its timer is stopped, or an earlier timer's job still has the name */
    JOB_READY,
    JOB_BACKOFF,
    JOB_ASSIGNED,
    JOB_FAILED, /* out of attempts, and the timer has no occurrence left */
    JOB_STATE_COUNT,
};

/* One is made with each timer that has a queue, and serves all its firings in turn. */
struct job {
    struct table_link link; /* in the space's table of assigned jobs */
    bool is_inherited;      /* assigned before a restart */
    enum job_state state;
    uint64_t number;       /* names this attempt while it is assigned */
    struct heap_node node; /* in its queue while ready; in job_deadlines in backoff or assigned */
    struct timer *timer;
    struct queue *queue;
    struct worker *worker; /* NULL unless assigned since the daemon started */
    struct list with_worker;
    struct list open; /* in the space's open_jobs */
    struct job_terms terms;
    struct firing firing;
    uint64_t attempt; /* attempts begun */
    nanos started;    /* Unix time of the assignment */
    nanos deadline;   /* of the lease or the backoff, on monotonic */
    struct run last_run;
};

/* The latest finished attempt under the timer's name, or NULL. */
static inline const struct run *timer_last_run(const struct timer *timer)
{
    const struct job *job = timer_job(timer);
    return job && job->last_run.outcome != RUN_NONE ? &job->last_run : NULL;
}

static inline bool timer_is_failing(const struct timer *timer)
{
    return timer_last_run(timer) && timer_last_run(timer)->outcome != RUN_OK;
}

#define USUAL_BACKOFF INT64_C(-1)

/* The assigned job with this number, or NULL. */
struct job *job_find(struct space *space, uint64_t number);

/* `result` is compact JSON, or absent. These fail only if out of memory. */
bool job_ack(struct job *job, struct text result, struct fault *fault);
bool job_retry(struct job *job, nanos after, struct text result, struct fault *fault);

void job_release(struct job *job);
void job_touch(struct job *job);

/* A lease begins with the assignment. A driver that cannot send that yet, because it waits behind
 * a commit, holds the lease, and starts it when the assignment goes out. */
void job_hold_lease(struct job *job);
void job_start_lease(struct job *job);
