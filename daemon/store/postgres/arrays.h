/* Turns the changes of a batch into the arrays that `save` takes, in PostgreSQL's binary form. */
#pragma once

#include "daemon/store/batch.h"
#include "daemon/store/postgres/save.h"

/* Starts zeroed. The caller sets the first two members. */
struct arrays {
    uint32_t row_types[RELATION_COUNT];  /* their oids */
    int64_t highest_ids[RELATION_COUNT]; /* that each relation of timers may hold; kept up here */
    struct buffer of[SAVE_ARRAYS];
    struct buffer entries;
};

/* Fills them from the changes at `*offset`, and moves past those. It stops where one statement
 * would take too long. False if out of memory. */
bool arrays_fill(struct arrays *arrays, const struct buffer *batch, size_t *offset);

void arrays_free(struct arrays *arrays);
