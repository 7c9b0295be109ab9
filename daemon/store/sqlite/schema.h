/* The store's format. A released format never changes: add a step to `migrations`, bring rows.c
 * into line, and keep a dump of the new format in tests/unit/store/. */
#pragma once

#include <sqlite3.h>

#define STORE_APPLICATION_ID 0x746d7264 /* "tmrd" */
#define STORE_FORMAT 1

enum relation {
    RELATION_TIMERS,
    RELATION_SCHEDULES,
    RELATION_JOBS,
    RELATION_CLOCKS,
    RELATION_PAUSED_GROUPS,
    RELATION_ANCHOR,
    RELATION_COUNT,
};

struct relation_shape {
    const char *name;
    int columns;
    const char *key; /* a condition on its leading columns that finds one row */
};

extern const struct relation_shape relation_shapes[RELATION_COUNT];

/* Brings a store of format `from`, or an empty database if that is 0, up to STORE_FORMAT, inside
 * the caller's transaction. Gives SQLite's result code. */
int schema_migrate(sqlite3 *db, int from);
