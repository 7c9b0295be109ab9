/* A cgroup for each run, where the runner's unit has been given its own to divide. It reaches what
 * signals cannot: processes that run as another user, or fork faster than they are found.
 * A run's cgroup is named after its keeper. Each call does nothing where there is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A unit sets this beside Delegate=. That a cgroup can be written does not make it ours. */
#define CGROUP_VARIABLE "TIMERD_DELEGATED"

void cgroup_start(void);

/* Makes the run's cgroup, and moves the caller into it. */
void cgroup_enter(pid_t keeper);

/* Call it after cgroup_enter(). Returns why it cannot be done, or NULL. */
const char *cgroup_limit_memory(pid_t keeper, int64_t bytes);
bool cgroup_ran_out_of_memory(pid_t keeper);

void cgroup_kill(pid_t keeper);

/* What still runs there moves to the runner's cgroup. */
void cgroup_remove(pid_t keeper);
