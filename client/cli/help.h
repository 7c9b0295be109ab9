/* --help, written from the command table. */
#pragma once

struct command;

/* Of all commands, or of one family if `family` is not NULL. */
void help_overview(const char *family);
void help_command(const struct command *command);
