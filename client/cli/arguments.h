/* Takes a command line apart. Flags may stand anywhere, so the command is found first. */
#pragma once

#include "client/cli/command.h"

/* Also answers --help and --version, and complains of wrong usage. */
enum status arguments_parse(struct invocation *invocation, int argc, char **argv);
void arguments_free(struct invocation *invocation);
