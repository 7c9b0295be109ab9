/* A firing that a worker must acknowledge: its state, its attempts and its lease. */
#pragma once

#include "daemon/core/state/jobs/history.h"
#include "daemon/core/state/timer.h"

enum job_state {
    JOB_NONE,   /* the timer has no job just now */
    JOB_PARKED, /* its timer is stopped, or an earlier timer's job still has the name */
    JOB_READY,
    JOB_BACKOFF,
    JOB_ASSIGNED,
    JOB_FAILED, /* given up, and the timer has no occurrence left */
    JOB_STATE_COUNT,
};

/* A timer with a queue gets one when it first needs it, and that serves all its firings in turn. */
struct job {
    struct table_link link; /* in the space's table of assigned jobs */
    bool is_inherited;      /* assigned before a restart */
    bool is_aborted;        /* assigned, and it ends as aborted whatever its worker says */
    uint64_t number;        /* names this attempt while it is assigned */
    enum job_state state;
    struct heap_node node; /* in its queue while ready; in job_deadlines in backoff or assigned */
    struct timer *timer;
    struct queue *queue;
    struct worker *worker; /* NULL unless it is assigned over a connection that is still there */
    struct list with_worker;
    struct list open; /* in the space's open_jobs */
    struct firing firing;
    uint64_t attempt;     /* attempts begun */
    nanos since;          /* the Unix time at which it entered its state; parked counts as ready */
    nanos deadline;       /* of the lease or the backoff, on monotonic */
    struct text progress; /* compact JSON, or absent */
    struct history history;
};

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

/* The assigned job with this number, or NULL. */
struct job *job_find(struct space *space, uint64_t number);

/* The connection that it is assigned to, or NULL. */
struct owner *job_holder(const struct job *job);

void job_open(struct job *job, const struct firing *firing);

/* Moves it to `state`, with `deadline` for backoff and assignment. Ready may come out as parked. */
void job_enter(struct job *job, enum job_state state, nanos deadline);

/* Makes it ready, at once or after a backoff. */
void job_queue_after(struct job *job, nanos wait);

/* Parks or readies an unassigned job, after a change in what keeps it waiting. Takes NULL. */
void job_reconsider(struct job *job);

/* Tells its worker, if it has one that was not told to abort it. Takes NULL. */
void job_revoke(const struct job *job, enum revocation_reason reason);

/* The deadline that lies `wait` from now. */
nanos job_time_after(const struct job *job, nanos wait);
void job_move_deadline(struct job *job, nanos wait);

/* Renews the lease, unless the job was aborted. */
void job_touch(struct job *job);

/* False if there is no room for it, and the job then has none. */
bool job_set_progress(struct job *job, struct text progress);

/* Tells a connection that touches an aborted job to stop, unless it has been told. */
void job_warn_if_aborted(struct job *job, struct owner *owner);

/* A lease begins with the assignment. A driver that cannot send that yet, because it waits behind
 * a commit, holds the lease, and starts it when the assignment goes out. */
void job_hold_lease(struct job *job);
void job_start_lease(struct job *job);

#define USUAL_BACKOFF INT64_C(-1)
