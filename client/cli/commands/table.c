#include "client/cli/commands/table.h"

#define COMMAND(name) extern const struct command name##_command;
#include "client/cli/commands/table.def"
#undef COMMAND

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "client/cli/commands/table.def"
    NULL};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}
