/* Moves a realtime timer when the wall clock or its zone is not what it was placed by. */
#pragma once

#include "daemon/core/state/timer.h"

/* With `rewind`, the wall clock went far back, and a repeating timer goes on from the new time. */
void redate_timer(struct timer *timer, bool rewind);
