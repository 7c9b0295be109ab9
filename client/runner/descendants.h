/* Reaches every process that a command has started, wherever it has moved, and no other. These are
 * the only calls in timerctl that signal another process, but for what a keeper's death sends. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "proto/nanos.h"

/* Signals each of the caller's descendants once. A subreaper keeps even orphans among them.
 * `leader` is a child that leads a process group, or 0. */
void descendants_signal(pid_t leader, int number);

/* Kills what a keeper's death has left to the subreaper `heir`, and is true if there was any.
 *
 * A keeper stays for as long as any process under it, and a command has a session of its own. So
 * those are the heir's children in other sessions than its own that started after `since`, on
 * CLOCK_BOOTTIME, and their descendants. */
bool descendants_kill_orphans(pid_t heir, pid_t keeper, nanos since);
