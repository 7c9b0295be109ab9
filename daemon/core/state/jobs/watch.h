/* Notices what fails to happen: a job that nobody begins, a job that never ends, and a success that
 * never comes.
 *
 * Whether a timer is overdue is worked out when somebody asks. Only a timer that must then act, by
 * a skip or a report, has a deadline. Those go by clocks that stand still while a job is held, so a
 * deadline is the earliest time that it could be, and is looked at again then. */
#pragma once

#include "daemon/core/state/jobs/job.h"

bool watch_is_overdue(const struct timer *timer);

/* Whether it is overdue in a way that its failure queue has yet to hear of. */
bool watch_needs_report(const struct timer *timer);

/* Whether it has a job that no worker has begun, and whose wait `grace` bounds. */
static inline bool watch_has_grace(const struct timer *timer)
{
    const struct job *job = timer_job(timer);
    return timer->missed == MISSED_SKIP && job && job_is_open(job) && !job->has_begun;
}

/* An occurrence is in time up to the last instant of its grace. */
static inline nanos watch_whole_grace(const struct timer *timer)
{
    return timer_grace(timer) + 1;
}

/* What is left of that grace. */
nanos watch_grace(const struct timer *timer);
void watch_set_grace(struct timer *timer, nanos left);

/* For a start, once all jobs are back. How long each was held is not saved, so its grace is counted
 * afresh from the end of its queue's last hold, if that leaves it more. */
void watch_resume_grace(struct timer *timer);

/* Call after any change to what the deadline depends on. */
void watch_arm(struct timer *timer);

/* Looks again a little later. */
void watch_put_off(struct timer *timer);
