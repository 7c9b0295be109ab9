/* Changes a timer's params in place. An edit first builds a draft, which takes all the memory that
 * the change needs and shows the timer as it would be. Committing the draft cannot fail.
 *
 * What the old schedule has already brought goes into the draft's backlog first, so that a new
 * schedule loses no occurrence. */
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

/* As edit_prepare, and counts the period from the start of the present wait even if it is the same.
 */
bool edit_prepare_recount(struct edit *edit, struct owner *owner, struct timer *timer,
                          const struct timer_spec *spec, struct fault *fault);
