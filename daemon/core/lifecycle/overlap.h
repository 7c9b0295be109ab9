/* Several open jobs of one timer. The timer itself has the newest, and each other one is in an
 * overlap (see withdrawn.h). So the timer is `waiting` for as long as any is open. */
#pragma once

#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/withdrawn.h"

/* Moves the timer's open job into a new overlap. False if there is no memory for that. */
bool overlap_make_room(struct timer *timer);

/* For a job that is about to end: if it is the timer's own and there is an overlap, the two trade
 * jobs, and it is the overlap that ends. Gives the timer that has the job now. */
struct timer *overlap_hand_over(struct job *job);

/* Stops and starts the timer's overlaps with it. */
void overlap_follow_pause(struct timer *timer);
