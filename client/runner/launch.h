/* What a new process does to become a command. */
#pragma once

#include "client/runner/child.h"

_Noreturn void launch_command(const struct child_plan *plan, pid_t keeper);

/* Says "cannot ACTION 'OBJECT'" and errno's text on the command's standard error, and exits. */
_Noreturn void launch_give_up(const struct child_plan *plan, const char *action, const char *object,
                              int status);
