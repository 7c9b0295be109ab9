/* A firing that a worker must acknowledge: its state, its attempts and its lease. */
#pragma once

#include "daemon/core/state/jobs/history.h"
#include "daemon/core/state/timer.h"

/* A timer with a queue gets one when it first needs it, and that serves all its firings in turn. */
struct job {
    struct table_link link; /* in the space's table of assigned jobs */
    bool has_begun;         /* a worker may have started on it, so its `seq` is settled */
    /* These five are only for an assigned job. */
    bool is_inherited : 1; /* from before a restart, and nobody has answered for it since */
    bool is_aborted : 1;   /* it ends as aborted whatever its worker says */
    bool awaits_touch : 1; /* its worker confirms, and so has not begun this attempt */
    bool is_confirmed : 1; /* its worker confirms, and has begun */
    bool has_slot : 1;     /* see slot.h */
    uint64_t number;       /* names this attempt while it is assigned */
    enum job_state state;
    struct heap_node node; /* in its lane while ready; in job_deadlines in backoff or assigned */
    struct timer *timer;
    struct lane *lane;     /* its timer's, or while it is assigned the one that it came from */
    struct worker *worker; /* NULL unless it is assigned over a connection that is still there */
    const char *host;      /* its worker's while it is assigned, or NULL */
    struct list with_worker;
    struct list open; /* in the space's open_jobs */
    struct firing firing;
    uint64_t attempt; /* attempts begun */
    nanos since;      /* the Unix time at which it entered its state; parked counts as ready */
    /* When it opened, on queue_unpaused_time. While its timer is stopped, its age instead. */
    nanos opened;
    struct text progress; /* compact JSON, or absent */
    struct history history;
};

_Static_assert(sizeof(struct job) + sizeof(struct full_details) <= 528,
               "every timer with a queue is charged for both");

static inline struct queue *job_queue(const struct job *job)
{
    return job->lane->queue;
}

static inline struct space *job_space(const struct job *job)
{
    return job->lane->queue->space;
}

/* NULL if the timer has none. */
static inline struct queue *queue_of_timer(const struct timer *timer)
{
    return timer_policy(timer) ? timer_policy(timer)->key.queue : NULL;
}

static inline bool job_is_open(const struct job *job)
{
    return job->state != JOB_NONE && job->state != JOB_FAILED;
}

/* How long it has been open, apart from its timer's pauses and its queue's. */
static inline nanos job_age(const struct job *job)
{
    return timer_is_stopped(job->timer)
               ? job->opened
               : nanos_subtract(queue_unpaused_time(job_queue(job)), job->opened);
}

static inline void job_set_age(struct job *job, nanos age)
{
    job->opened = timer_is_stopped(job->timer)
                      ? age
                      : nanos_subtract(queue_unpaused_time(job_queue(job)), age);
}

static inline enum hold job_hold(const struct job *job)
{
    return job->state == JOB_READY ? lane_hold(job->lane) : HOLD_NONE;
}

static inline const struct job_terms *job_terms_of(const struct job *job)
{
    return &job->timer->details->policy->key.terms;
}

/* The latest finished attempt under the timer's name, or NULL. */
static inline const struct run *timer_last_run(const struct timer *timer)
{
    const struct job *job = timer_job(timer);
    return job && job->history.last.outcome != RUN_NONE ? &job->history.last : NULL;
}

static inline bool timer_is_failing(const struct timer *timer)
{
    return timer_job(timer) && run_has_failed(&timer_job(timer)->history.last);
}

/* No client chooses a job's number, so a multiplication spreads them well enough. */
static inline struct table_key job_key_of(const uint64_t *number)
{
    return (struct table_key){{(const char *)number, sizeof *number},
                              (uint32_t)(*number * UINT64_C(0x9e3779b97f4a7c15) >> 32)};
}

/* The assigned job with this number, or NULL. */
struct job *job_find(struct space *space, uint64_t number);

/* The connection that it is assigned to, or NULL. */
struct owner *job_holder(const struct job *job);

/* The end of its lease or its backoff, on monotonic. */
nanos job_deadline(const struct job *job);

/* How long the job that a queue would hand out next has been ready, or 0 if there is none. */
nanos job_next_wait(const struct queue *queue);

/* `late` is what it has used of its grace. */
void job_open(struct job *job, const struct firing *firing, nanos late);

/* Moves it to `state`, for `wait` if that is backoff or assigned. Ready may come out as parked. */
void job_enter(struct job *job, enum job_state state, nanos wait);

/* Makes it ready, at once or after a backoff. */
void job_queue_after(struct job *job, nanos wait);

/* Parks or readies an unassigned job, after a change in what keeps it waiting. Takes NULL. */
void job_reconsider(struct job *job);

/* Tells its worker, if it has one that was not told to abort it. Takes NULL. */
void job_revoke(const struct job *job, enum revocation_reason reason);

/* Moves it to its timer's lane, after the timer's policy has changed. */
void job_follow_policy(struct job *job);

void job_move_deadline(struct job *job, nanos wait);

/* False if there is no room for it, and the job then has none. */
bool job_set_progress(struct job *job, struct text progress);

/* Tells a connection that touches an aborted job to stop, unless it has been told. */
void job_warn_if_aborted(struct job *job, struct owner *owner);

/* A lease begins with the assignment. A driver that cannot send that yet, because it waits behind
 * a commit, holds the lease, and starts it when the assignment goes out. */
void job_hold_lease(struct job *job);
void job_start_lease(struct job *job);

#define USUAL_BACKOFF INT64_C(-1)
