/* A second client of timerd, on a thread, that works on the trial's `count` of timers over and
 * over. */
#pragma once

#include "tests/bench/trial.h"

struct chores;

/* Connects, and sets the timers that the trial's chore needs to find. */
struct chores *chores_prepare(const struct trial *trial);

/* Starts the chore at `from`, and starts it again as long as it is not yet `until`. */
void chores_start(struct chores *chores, nanos from, nanos until);

void chores_await(struct chores *chores);

/* Whether the chore itself, and not the undoing of it, was under way at `time`. */
bool chores_cover(const struct chores *chores, nanos time);
