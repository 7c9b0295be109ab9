/* Firing, and what `missed` does about lateness. */
#pragma once

#include "daemon/core/state/timer.h"

/* Deals with the first timer of a clock, which is due. False if that made no firing. */
bool fire_first(struct clock *clock);

/* One occurrence now, outside the schedule. */
void fire_out_of_turn(struct timer *timer);
