/* Finds the patterns that match a name, without trying those that do not.
 *
 * A pattern is filed under a topic, which is its head and its tail: what stands before its first
 * star and after its last. Topics whose heads and tails have the same lengths share a shape. So a
 * name costs one lookup for each shape in use, however many patterns there are. */
#pragma once

#include "daemon/core/state/space.h"

enum interest {
    INTEREST_FIRINGS,
    INTEREST_CHANGES,
    INTEREST_RUNS,
    INTEREST_COUNT,
};

struct topics {
    struct quota *quota;
    struct table by_key;
    struct table shapes;
    struct list shape_list;
    size_t names; /* topics with no star, which have no shape */
};

/* A pattern's place under its topic. */
struct filing {
    struct list links[INTEREST_COUNT];
    struct topic *topic;
};

void topics_init(struct topics *topics, struct space *space);

/* Nothing may be filed. */
void topics_free(struct topics *topics);

/* Memory that is charged to the namespace even at its limit, or NULL. Free it with quota_free. */
void *topics_allocate(struct topics *topics, size_t size);

/* `wants` must include firings. False if out of memory. */
bool topics_add(struct topics *topics, struct filing *filing, struct text pattern,
                const bool wants[static INTEREST_COUNT]);
void topics_remove(struct topics *topics, struct filing *filing);

/* A walk over what is filed under the topics that fit a name. Nothing may change during it. */
struct topics_walk {
    const struct topics *topics;
    struct text name;
    enum interest interest;
    const struct list *shape; /* the next to try */
    const struct list *at;    /* the next filing, or `end` */
    const struct list *end;
};

void topics_start_walk(struct topics_walk *walk, const struct topics *topics, struct text name,
                       enum interest interest);

/* One step; false at the end. `filing` is NULL if the step found none. */
bool topics_walk_on(struct topics_walk *walk, const struct filing **filing);
