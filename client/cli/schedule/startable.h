/* Finds out, while the user is still there, that the runner will not be able to start a command. */
#pragma once

#include "proto/text.h"

/* Warns, and says what to write instead, in a schedule file or on the command line. `params` are
 * those of timer.set or timer.edit, and need hold no command. False if all is well. */
bool startable_warn(struct text params, bool is_in_file);

/* Whether one of the folders in `path`, which may be NULL, has the program. Those that are relative
 * start from `folder`. */
bool startable_is_on_path(const char *program, const char *path, const char *folder);
