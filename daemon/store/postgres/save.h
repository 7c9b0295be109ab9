/* The function `save`, with which a commit is one statement. It checks the fence, applies arrays of
 * changes, and deletes the requests in SQL that made them. Whatever is empty is passed as NULL. */
#pragma once

#include "daemon/record/relation.h"
#include "proto/buffer.h"

/* It first takes the epoch, the token, the ids of those requests, and a JSON object that has the
 * kind and the message for each id that was refused. */
#define SAVE_TEXTS 4

/* It then takes one array of each of these for each relation in turn. */
enum save_part {
    SAVE_DROPPED, /* keys to delete. From timers, all their rows go; for lists, see CHANGE_TRIM */
    SAVE_ADDED,   /* rows whose keys cannot be there yet */
    SAVE_PUT,     /* rows that may replace others */
    SAVE_PART_COUNT,
};

#define SAVE_ARRAYS (RELATION_COUNT * SAVE_PART_COUNT)

static inline int save_index(enum relation relation, enum save_part part)
{
    return (int)relation * SAVE_PART_COUNT + (int)part;
}

/* Whether a relation holds a numbered list for each timer, as `runs` does. */
static inline bool save_is_list(enum relation relation)
{
    return relation_shapes[relation].is_of_timer && relation_shapes[relation].key_columns == 2;
}

/* Whether an array holds bare ids. The others hold rows of their relation's type. */
static inline bool save_takes_ids(enum relation relation, enum save_part part)
{
    return part == SAVE_DROPPED && relation_shapes[relation].is_of_timer && !save_is_list(relation);
}

/* Appends the statement that makes the function. */
void save_define(struct buffer *text);
