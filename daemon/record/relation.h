/* The relations (SQL tables) that hold durable state, as data. Every back end has these columns, in
 * this order, and an exported record has members of the same names. */
#pragma once

#include "daemon/record/cells.h"

/* A timer has a row in the first, and rows in the next five only if it has something to put there.
 * So setting most timers writes one row, and a firing never writes a payload again. */
enum relation {
    RELATION_TIMERS,
    RELATION_TERMS,
    RELATION_PROGRESS,
    RELATION_JOBS,
    RELATION_LAST_RUNS,
    RELATION_RUNS,
    RELATION_CLOCKS,
    RELATION_PAUSED_GROUPS,
    RELATION_ANCHOR,
    RELATION_COUNT,
};

struct column {
    const char *name;
    enum cell_type type; /* integer or text. Any but a key may also be NULL */
};

struct relation_shape {
    const char *name;
    const struct column *column;
    int columns;
    int key_columns;  /* the first one or two are its key */
    bool is_of_timer; /* its first column is a timer's id. These come before all others */
};

extern const struct relation_shape relation_shapes[RELATION_COUNT];
