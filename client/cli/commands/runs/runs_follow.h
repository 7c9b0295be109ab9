/* timerctl runs --follow */
#pragma once

#include "client/cli/commands/runs/runs_table.h"

/* Prints the history, oldest first, and then all that happens. It returns only with a failure. */
enum status runs_follow(struct runs_table *table);
