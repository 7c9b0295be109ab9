/* The end of a job, which settles its occurrences: they succeeded, were given up, or are skipped.
 * Its followers are told, and its timer goes on to what is next, or ends. */
#pragma once

#include "daemon/core/state/jobs/job.h"

/* The timer that counts the job's runs and skips. They belong to the name, so for a withdrawn job
 * that is the timer that has the name now, if that has a queue. */
struct timer *close_heir_of(struct job *job);

/* Call once its last run is recorded. */
void close_after_run(struct job *job, bool ok);

void close_as_skip(struct job *job, enum skip_reason reason);

/* For a job whose grace has ended before any worker began it. */
void close_unstarted(struct job *job);

/* For the job of a discarded timer that has nothing to record. */
void close_withdrawn(struct job *job);
