/* Reaches every process that a command has started, wherever it has moved, and no other. These are
 * the only calls in timerctl that signal another process. */
#pragma once

#include <sys/types.h>

/* Signals each of the caller's descendants once. A subreaper keeps even orphans among them.
 * `leader` is a child that leads a process group, or 0. */
void descendants_signal(pid_t leader, int number);

/* Kills those of the caller's descendants that are in this process group, and theirs. */
void descendants_kill_group(pid_t group);
