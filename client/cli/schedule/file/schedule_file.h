/* A schedule file: whose timers it holds, and the params that would set each. */
#pragma once

#include "client/cli/schedule/file/queue_section.h"

/* The `source` of timers that came through a pipe. */
#define SCHEDULE_FILE_PIPE "-"

enum {
    SCHEDULE_FILE_MOST_FAULTS = 10
};

/* A namespace, as struct link has it. */
struct schedule_owner {
    const char *key;
    int64_t id;
};

struct schedule_file_timer {
    char *name; /* with the group */
    struct definition own;
    struct settings settings; /* with the defaults */
    bool says_paused;         /* as true or as false */
    bool is_left_out;         /* for a caller that wants only some of the timers set */
    struct buffer params;     /* of timer.set */
};

/* Set the first three, and zero the rest. */
struct schedule_file {
    char *name;        /* for messages, and for finding its folder */
    char *source;      /* what its timers record */
    bool is_in_folder; /* it was found there, and not named */

    struct yaml_tree_document document;
    const char *group; /* NULL if there is none */
    struct schedule_owner owner;
    bool has_timers_key;
    bool has_commands;
    char *home;
    char *folder;
    struct definition defaults;
    struct schedule_file_timer *timers;
    size_t count;
    struct queue_section queues;
    size_t faults;
    char *first_fault;
};

/* Complains of faults, and counts them. `link` says whose timers they are if the file does not.
 * With no link, the file may be for another machine, so its `user` is not looked up. */
void schedule_file_parse(struct schedule_file *file, struct text text, const struct link *link);

/* Works out each timer's params. The daemon's info must have been fetched. */
void schedule_file_make_params(struct schedule_file *file);

/* Counts the latest complaint as a fault of this file. */
void schedule_file_blame(struct schedule_file *file);

static inline bool schedule_owner_equal(struct schedule_owner one, struct schedule_owner other)
{
    return text_equal(text_of(one.key), text_of(other.key)) && (!one.key || one.id == other.id);
}
