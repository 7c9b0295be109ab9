/* Notices changes to a folder's schedule files, and to what those that are links point at. */
#pragma once

#include <stdbool.h>

#include "proto/nanos.h"

/* A descriptor for changes from now on, which the caller closes; -1 if the folder cannot be
 * watched, for which the calls below only wait. */
int folder_watch_open(const char *folder);

/* Whether a change has come, or comes within `patience`, which may be NEVER. It takes the change.
 */
bool folder_watch_wait(int watch, nanos patience);

/* Waits for a burst of changes to end. An editor may move a file away before it writes the new. */
void folder_watch_settle(int watch);
