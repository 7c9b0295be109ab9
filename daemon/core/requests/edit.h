/* Changes a timer's params in place. An edit first builds a draft, which takes all the memory that
 * the change needs and shows the timer as it would be. Committing the draft cannot fail. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct edit {
    struct timer *timer;
    struct timer *draft;
    struct job job; /* what the draft shows as its job */
};

/* `spec` is the timer's own, with the changes made to it. Its clock, lifetime and pause flag are
 * not among those. Follow this with one of the other two, before any other call on the core. */
bool edit_prepare(struct edit *edit, struct owner *owner, struct timer *timer,
                  const struct timer_spec *spec, struct fault *fault);
void edit_commit(struct edit *edit);
void edit_discard(struct edit *edit);

/* Counts the draft's period from the start of its present wait, as a new `every` does. */
void edit_recount_period(struct edit *edit);
