/* Ending runs in progress, for `kill` and `cancel --kill`. */
#pragma once

#include "client/cli/link/link.h"

/* Gives up the job of each timer that `target`, a name or a pattern, stands for, and waits for the
 * word of their workers. `id` may be 0. Adds to `count` how many jobs there were. */
enum status kill_jobs(struct link *link, const char *target, int64_t id, int64_t *count);
