/* The work that comes due in a namespace, a piece at a time. */
#pragma once

#include "daemon/core/state/space.h"

/* Does one piece of the work that is due: a firing, an assignment, a lease's end, a piece of
 * clearing up. False if there was none. */
bool step_once(struct space *space);

/* The part of step_once that clears up after closed owners. False if there is none. */
bool step_clear_up(struct space *space);

/* The part of step_once that assigns a job. False if there was nothing to look at. */
bool step_assign(struct space *space);

/* Tells the core when this namespace next has work. Call it after any series of other calls. */
void step_settle(struct space *space);

/* Forgets the namespace's events, and frees the ended timers that they name. */
void step_clear_events(struct space *space);
