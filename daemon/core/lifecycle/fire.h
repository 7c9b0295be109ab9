/* Firing, and what `missed` does about lateness. */
#pragma once

#include "daemon/core/state/timer.h"

/* Deals with the first timer of a clock, which is due. False if that made no firing. */
bool fire_first(struct clock *clock);

/* With `missed: coalesce`, a job that is about to be handed out for the first time takes in what
 * has come due since it fired. True if there may be more, for another call. */
bool fire_into_job(struct job *job);

/* One occurrence now: the first of its backlog, or else one outside the schedule. */
void fire_out_of_turn(struct timer *timer);
