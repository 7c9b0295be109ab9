/* Reports: ordinary one-shots that the core sets when a job is given up, when a timer is overdue,
 * and when it has recovered.
 *
 * A timer with a failure queue is charged for small reports as long as it exists, so one can be
 * made at any limit. It is prepared before its cause is recorded, and both are changes of one call,
 * which the store commits together. */
#pragma once

#include "daemon/core/state/jobs/report_text.h"

/* For a job that has ended with this run, which is not in the history yet. `heir` is the timer that
 * counts it. `report` is set to NULL if none is called for. False, with nothing changed, if there
 * is no memory for the report of a failure. */
bool report_prepare_ending(const struct timer *timer, struct timer *heir, const struct run *run,
                           struct timer **report, struct fault *fault);

/* `owner` is the one that the reported timer had. */
void report_send(struct timer *report, struct owner *owner);

/* False if there is no memory for it. */
bool report_overdue(struct timer *timer);
