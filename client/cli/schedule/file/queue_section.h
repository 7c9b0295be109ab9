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
};

/* `map` may be NULL. Complains of the first fault. Free the section in either case. */
bool queue_section_read(struct queue_section *section, const struct yaml_tree *map,
                        const char *file);
void queue_section_free(struct queue_section *section);

/* A queue object's settings, in the form of difference_keys(). */
json_t *queue_section_keys(struct text queue);
