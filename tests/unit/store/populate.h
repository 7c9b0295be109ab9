#pragma once

#include "tests/unit/store/rig.h"

/* When populate() ends. */
#define POPULATED_AFTER (100 * SECOND)

/* Starts the rig, and brings it to a state that has a value for every column. */
void populate(bool saves_each_step);
