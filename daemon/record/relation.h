/* The relations (SQL tables) that hold durable state, as data. Every back end has these columns, in
 * this order, and an exported record has members of the same names. */
#pragma once

#include "daemon/core/requests/core.h"
#include "daemon/core/requests/record.h"
#include "daemon/record/cells.h"

/* Room for the packed rows of any record, and a footing. An expression and its zone came in one
 * line; the last term covers names, notes and numbers. */
#define ROWS_LARGEST                                                                               \
    (LIMIT_LINE_BYTES + LIMIT_PAYLOAD_BYTES + LIMIT_RESULT_BYTES +                                 \
     (size_t)(LIMIT_HISTORY + LIMIT_BACKLOG) * LONGEST_ENTRY + 16 * KIB)

#define TERMS_ZONE_COLUMN 2

/* A timer has a row in the first, and rows in the next seven only if it has something to put there.
 * So setting most timers writes one row, and a firing never writes a payload again. */
enum relation {
    RELATION_TIMERS,
    RELATION_TERMS,
    RELATION_PROGRESS,
    RELATION_JOBS,
    RELATION_LAST_RUNS,
    RELATION_SKIPS,
    RELATION_BACKLOGS,
    RELATION_RUNS,
    RELATION_CLOCKS,
    RELATION_PAUSED_GROUPS,
    RELATION_QUEUES,
    RELATION_ACCOUNTS,
    RELATION_ANCHOR,
    RELATION_COUNT,
};

/* What is saved beside the records: the one row of `anchor`. */
struct footing {
    int8_t id; /* always 1 */
    struct anchor anchor;
    struct high_water marks;
    bool is_fake_time;
};

struct relation_shape {
    const char *name;
    const struct column *column;
    int columns;
    int key_columns;       /* the first one or two are its key */
    enum record_kind kind; /* of the record that has a row here */
    bool is_of_timer;      /* its first column is a timer's id. These come before all others */
};

extern const struct relation_shape relation_shapes[RELATION_COUNT];

/* Packs the row of a struct record, or for `anchor` of a struct footing. Gives its end. */
char *relation_pack(char *packed, enum relation relation, const void *source);

/* Whether a timer that is written whole has a row in one of the relations that it may lack. */
bool relation_is_needed(enum relation relation, const struct timer_record *timer);
