#pragma once

#include "tests/unit/store/rig.h"

/* When populate() ends. */
#define POPULATED_AFTER (100 * SECOND)

/* Starts the rig, and brings it to a state that has a value for every column. */
void populate(bool saves_each_step);

/* The first starts the rig. The second makes any request about four timers, or lets time pass.
 * With TIMERD_TEST_TRACE set, it prints each. */
void populate_for_random_moves(void);
void populate_move_at_random(uint64_t *random);
