/* The part of a schedule file under `queues:`. */
#pragma once

#include "client/cli/schedule/file/definition.h"

struct queue_definition {
    const char *name; /* the tree's */
    size_t line;
    struct buffer params; /* of queue.set, which unset what the file leaves out */
    bool says_paused;
    bool is_paused;
};

struct queue_section {
    struct queue_definition *items;
    size_t count;
    bool is_left_out; /* for a caller that sets only timers */
};

/* `map` may be NULL. Complains of the first fault. */
bool queue_section_read(struct queue_section *section, const struct yaml_tree *map,
                        const char *file);

/* A queue object's settings, in the form of difference_keys(). */
json_t *queue_section_keys(struct text queue);
