/* Finds the command or the flag that a word names, and says what a wrong one may have meant. */
#pragma once

#include "client/cli/command.h"

/* "-5m" and "-" are arguments. */
bool lookup_is_flag(const char *word);

/* With no command, looks among the flags of all. NULL if there is none. */
const struct flag *lookup_flag(const struct command *command, const char *word);

/* The value in "--name=value" or "-n5", or NULL. */
const char *lookup_joined_value(const char *word);

/* Sets the invocation's command, unless the line asks only for help or the version. */
enum status lookup_command(struct invocation *invocation, char **words);

/* Each complains and is STATUS_USAGE: of an unknown flag, and of "--user NAME". */
enum status lookup_refuse_flag(const struct command *command, const char *word);
enum status lookup_refuse_user(const char *name);
