/* Which timers --prune removes. Of those that no file names:
 *
 * - A folder's are those whose source lay directly in it.
 * - A named file's are those of its group that have its base name as their source, or no source.
 * - None goes whose own file has a fault, or says nothing of timers. */
#pragma once

#include "client/cli/schedule/file/plan.h"

/* Counts a fault for each named file that lacks what pruning needs. */
void prune_check_files(const struct sources *sources);

/* Adds a step for each removal, in the order of their names. */
enum status prune_plan(struct plan *plan, const struct sources *sources);
