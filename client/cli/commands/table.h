/* The table of commands. Each is defined beside its code. */
#pragma once

#include "client/cli/command.h"

/* In the order of the help, NULL-terminated. */
extern const struct command *const commands[];

/* The command called `name`, or NULL. */
const struct command *command_find(const char *name);
