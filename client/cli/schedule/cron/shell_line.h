/* Just enough of the shell's grammar to see the shape of a crontab's command. */
#pragma once

#include "proto/text.h"

/* Whether the text ends within $(...) or backticks, as it does where cron has cut it at a '%'. */
bool shell_line_ends_in_substitution(struct text line);

/* Whether the line is exactly one test, "&&" and one simple command, which are then given. */
bool shell_line_split_condition(struct text line, struct text *test, struct text *command);

/* Whether the shell itself knows this first word, so that no program need have the name. */
bool shell_line_is_builtin(struct text word);
