/* The schedule files that a command's arguments stand for, read and parsed. */
#pragma once

#include "client/cli/schedule/file/schedule_file.h"

/* Start zeroed. */
struct sources {
    bool is_guarded; /* refuse files and folders that another user could have written */
    struct schedule_file **files;
    size_t count;
    json_t *by_source; /* the index of each file */
    json_t *folders;   /* a key for each that was read, spelled as in a `source` */
};

/* Adds a file, standard input for "-", or a folder's files. What cannot be read, even a folder, is
 * added as a file with a fault. `link` is for schedule_file_parse(). */
void sources_add(struct sources *sources, const char *path, const struct link *link);

/* Adds a file that has this text, whatever is at its path now. */
struct schedule_file *sources_add_text(struct sources *sources, const char *path, struct text text,
                                       const struct link *link);

/* The file with that `source`, or NULL. */
const struct schedule_file *sources_find(const struct sources *sources, const char *source);

size_t sources_faults(const struct sources *sources);

/* Whether a folder's entry of this name is a schedule file. */
bool sources_takes_name(const char *name);

/* The absolute path, with no "." or ".." and with its links unresolved. Free it. */
char *sources_absolute(const char *path);
