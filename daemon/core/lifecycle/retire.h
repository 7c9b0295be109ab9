/* How a timer leaves its namespace.
 *
 * A removed timer stays readable until the events that name it have been cleared. If a worker has
 * its job, it lives on as withdrawn until that attempt ends, and its name is free meanwhile. */
#pragma once

#include "daemon/core/state/timer.h"

void retire_remove(struct timer *timer);

/* The same for a cancel or a replace, with its overlaps. Gives the number of runs that go on. */
uint32_t retire_discard(struct timer *timer, enum revocation_reason reason);
uint32_t retire_cancel(struct timer *timer);

/* It has ended: it stays as done if it is retained, and otherwise goes. */
void retire_finish(struct timer *timer);

/* For a schedule that has changed without a firing. With no occurrence left, the timer expires. */
void retire_or_enqueue(struct timer *timer);

/* Lets go of all that ties it to its group, its clock and its owner. */
void retire_detach(struct timer *timer);

/* For a timer that is in neither table of names. */
void retire_withdraw(struct timer *timer);
