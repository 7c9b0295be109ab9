/* Failure reports: ordinary one-shots that the core sets when a job is given up.
 *
 * A timer with a failure queue is charged for a small report as long as it exists, so one can be
 * made at any limit. It is prepared before the failure is recorded, and both are changes of one
 * call, which the store commits together. */
#pragma once

#include "daemon/core/state/timer.h"

/* The report of a run that is about to be added to the timer's history. NULL if out of memory. */
struct timer *report_prepare(const struct timer *failed, const struct run *run,
                             struct fault *fault);
void report_send(struct timer *report, const struct timer *failed);
