/* A schedule file: whose timers it holds, and the params that would set each. */
#pragma once

#include "client/cli/schedule/file/definition.h"
#include "client/common/link.h"

enum {
    SCHEDULE_FILE_MOST_FAULTS = 10
};

struct schedule_file_timer {
    char *name; /* with the group */
    struct definition own;
    struct settings settings; /* with the defaults */
    struct buffer params;     /* of timer.set */
};

struct schedule_file {
    const char *name;
    struct yaml_tree_document document;
    const char *group; /* NULL if there is none */
    bool has_timers_key;
    bool has_commands;
    char *home;
    char *folder;
    struct definition defaults;
    struct schedule_file_timer *timers;
    size_t count;
};

/* Reads the file, or standard input for "-", and points the link, which must not be connected yet,
 * at the namespace of its `user`. Complains of faults. Free it in either case. */
enum status schedule_file_read(struct schedule_file *file, const char *path, struct link *link);

/* Works out each timer's params, for which it needs the daemon. */
enum status schedule_file_make_params(struct schedule_file *file, struct link *link);

void schedule_file_free(struct schedule_file *file);
