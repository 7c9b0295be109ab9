#include "daemon/store/sqlite/sqlite.h"

#include <stdlib.h>

#include "daemon/store/sqlite/commit.h"

/* The first test is made once, and usually saves a search for each row. */
#define UNLESS_REMOVED "WHERE NOT EXISTS (SELECT 1 FROM removed) OR id NOT IN removed"

struct sqlite {
    struct backend backend;
    struct database database;
    struct committer committer;
    sqlite3_stmt *queries[RELATION_COUNT];
};

static struct sqlite *sqlite_of(const struct backend *backend)
{
    return CONTAINER_OF(backend, struct sqlite, backend);
}

static void close_backend(struct backend *backend, bool is_sound)
{
    struct sqlite *sqlite = sqlite_of(backend);
    if (is_sound)
        upkeep_make_room(&sqlite->committer.upkeep);
    commit_finalize(&sqlite->committer);
    database_close(&sqlite->database, is_sound);
}

static struct backend *open_backend(const struct store_options *options, struct fault *fault)
{
    struct sqlite *sqlite = calloc(1, sizeof *sqlite);
    if (!sqlite) {
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    struct database *database = &sqlite->database;
    if (!database_open(database, options, fault)) {
        close_backend(&sqlite->backend, false);
        free(sqlite);
        return NULL;
    }
    sqlite->backend = (struct backend){
        .calls = &sqlite_backend,
        .name = database->path,
        .is_new = database->is_new,
        .progress = &database->disk.progress,
    };
    return &sqlite->backend;
}

static void read_cell(sqlite3_value *value, struct cell *cell)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
        *cell = (struct cell){.type = CELL_NULL};
    } else if (type == SQLITE_INTEGER) {
        *cell = (struct cell){.type = CELL_INTEGER, .integer = sqlite3_value_int64(value)};
    } else {
        *cell = (struct cell){.type = type == SQLITE_TEXT ? CELL_TEXT : CELL_OTHER};
        cell->text.bytes = (const char *)sqlite3_value_text(value);
        cell->text.length = (size_t)sqlite3_value_bytes(value);
    }
}

static bool read_row(struct backend *backend, enum relation relation, struct row *row,
                     struct fault *fault)
{
    const struct database *database = &sqlite_of(backend)->database;
    sqlite3_stmt **query = &sqlite_of(backend)->queries[relation];
    if (!*query) {
        const struct relation_shape *shape = &relation_shapes[relation];
        if (!sql_prepare(database->db, query, "SELECT * FROM %s %s ORDER BY %s", shape->name,
                         shape->is_of_timer ? UNLESS_REMOVED : "",
                         shape->key_columns == 1 ? "1" : "1, 2"))
            return database_refuse(database, fault);
    }
    const int code = sqlite3_step(*query);
    row->exists = code == SQLITE_ROW;
    row->count = sqlite3_column_count(*query);
    for (int column = 0; row->exists && column < row->count && column < MOST_COLUMNS; column++)
        read_cell(sqlite3_column_value(*query, column), &row->cells[column]);
    return row->exists || code == SQLITE_DONE || database_refuse(database, fault);
}

static void end_reading(struct backend *backend)
{
    sqlite3_stmt **queries = sqlite_of(backend)->queries;
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
        sqlite3_finalize(queries[relation]);
        queries[relation] = NULL;
    }
}

static void blame_damage(const struct backend *backend, const char *detail, struct fault *fault)
{
    database_refuse_damage(&sqlite_of(backend)->database, fault, "%s", detail);
}

static bool accept_contents(struct backend *backend, struct fault *fault)
{
    struct sqlite *sqlite = sqlite_of(backend);
    return database_accept(&sqlite->database, fault) &&
           (commit_prepare(&sqlite->committer, &sqlite->database) ||
            database_refuse(&sqlite->database, fault));
}

static bool set_aside(struct backend *backend, const struct buffer *piece)
{
    return spill_add(&sqlite_of(backend)->committer.spill, piece);
}

static bool commit(struct backend *backend, const struct buffer *batch, bool is_in_doubt,
                   struct cause *cause)
{
    const enum commit_outcome outcome =
        commit_batch(&sqlite_of(backend)->committer, batch, is_in_doubt, cause);
    backend->is_full = outcome == COMMIT_FULL;
    return outcome == COMMIT_SAVED;
}

static void tidy(struct backend *backend)
{
    struct committer *committer = &sqlite_of(backend)->committer;
    upkeep_follow(&committer->upkeep, committer->batch_bytes, committer->applier.tally.removed);
}

const struct backend_calls sqlite_backend = {
    .open = open_backend,
    .read_row = read_row,
    .end_reading = end_reading,
    .blame_damage = blame_damage,
    .accept = accept_contents,
    .set_aside = set_aside,
    .commit = commit,
    .tidy = tidy,
    .close = close_backend,
};
