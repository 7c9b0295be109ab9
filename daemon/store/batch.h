/* The changes of one commit, packed into a buffer that shares nothing with the core. Applying a
 * batch twice does no harm, so one whose commit ended in doubt is simply applied again. Of
 * several changes to one row, the last holds. */
#pragma once

#include "daemon/record/relation.h"
#include "proto/buffer.h"

enum change_kind {
    CHANGE_PUT,    /* the cells are a whole row */
    CHANGE_DELETE, /* the cells start with a key. From `timers`, all that timer's rows go */
    CHANGE_TRIM,   /* the cells are a key of `runs`: that timer's runs with lower numbers go */
};

struct change {
    enum change_kind kind;
    enum relation relation;
    const char *cells;
    bool is_separable; /* the removal of a timer, which no other change depends on */
};

/* Makes room for any one record and a footing. A record cannot be put back once it is taken from
 * the core, so this must succeed first. */
bool batch_reserve(struct buffer *batch);

void batch_add_record(struct buffer *batch, const struct record *record);
void batch_add_footing(struct buffer *batch, const struct footing *footing);

/* Reads the change at `*offset`, and moves past it. False at the end. */
bool batch_next(const struct buffer *batch, size_t *offset, struct change *change);
