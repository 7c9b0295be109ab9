/* Where things are, and whole files. */
#pragma once

#include <stddef.h>

extern const char timerd_path[];
extern const char timerctl_path[];
extern const char source_root[];
extern const char build_root[];

/* The path of `name` in the optional data folder, ../shared/data. Skips the test if absent. */
const char *shared_data(const char *name);

/* A file's contents with a NUL after them. `length` may be NULL. */
char *read_file(const char *path, size_t *length);

void write_file(const char *path, const char *text);
