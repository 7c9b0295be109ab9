/* What a new process does to become a command. */
#pragma once

#include "client/runner/child.h"

/* It keeps `*stage`, which it shares with the keeper, up to date. */
_Noreturn void launch_command(const struct child_plan *plan, pid_t keeper,
                              enum keeper_stage *stage);
