/* The schedule file that adopt writes, and that its user may have edited since. */
#pragma once

#include "client/cli/schedule/cron/conversion.h"

/* Appends the text that the file at `path` is to have: what it has now, with those of the timers
 * that it lacks. Complains of a failure. */
bool adopted_file_merge(struct buffer *out, const char *path, const struct conversion *conversion);

/* Writes a file that only its owner can read, and has it on the disk. Complains of a failure. */
bool adopted_file_save(const char *path, struct text text);

/* Renames such a file to `path`, and has that on the disk. Complains of a failure. */
bool adopted_file_replace(const char *path, const char *draft);
