#include "daemon/store/sqlite/commit.h"

#include <stdio.h>
#include <stdlib.h>

#define TIMERS_AT_ONCE 32
/* Short, because a sync is quicker where it overwrites the log than where it extends it. */
#define LONG_LOG_PAGES 1000

static bool prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement)
{
    return sql &&
           sqlite3_prepare_v3(db, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL) == SQLITE_OK;
}

static bool prepare_put(sqlite3 *db, enum relation relation, int rows, sqlite3_stmt **statement)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT OR REPLACE INTO %s VALUES", relation_shapes[relation].name);
    for (int row = 0; row < rows; row++) {
        buffer_add(&sql, row == 0 ? TEXT(" (?") : TEXT(", (?"));
        for (int column = 1; column < relation_shapes[relation].columns; column++)
            buffer_add(&sql, TEXT(", ?"));
        buffer_add_byte(&sql, ')');
    }
    const bool prepared = prepare(db, buffer_string(&sql), statement);
    buffer_free(&sql);
    return prepared;
}

static bool prepare_delete(sqlite3 *db, enum relation relation, sqlite3_stmt **statement)
{
    char sql[96];
    snprintf(sql, sizeof sql, "DELETE FROM %s WHERE %s", relation_shapes[relation].name,
             relation_shapes[relation].is_named ? "namespace = ? AND name = ?" : "id = ?");
    return prepare(db, sql, statement);
}

/* This also keeps SQLite from making checkpoints inside commits, where replies wait on them. */
static int note_log_length(void *committer, sqlite3 *db, const char *name, int pages)
{
    (void)db;
    (void)name;
    ((struct committer *)committer)->log_pages = pages;
    return SQLITE_OK;
}

bool commit_prepare(struct committer *committer, const struct database *database)
{
    sqlite3 *db = database->db;
    committer->database = database;
    sqlite3_wal_hook(db, note_log_length, committer);
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        if (!prepare_put(db, relation, 1, &committer->put[relation]) ||
            !prepare_delete(db, relation, &committer->delete[relation]))
            return false;
    return prepare_put(db, RELATION_TIMERS, TIMERS_AT_ONCE, &committer->put_timers) &&
           prepare(db, "BEGIN IMMEDIATE", &committer->begin) &&
           prepare(db, "COMMIT", &committer->commit);
}

void commit_finalize(struct committer *committer)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
        sqlite3_finalize(committer->put[relation]);
        sqlite3_finalize(committer->delete[relation]);
    }
    sqlite3_finalize(committer->put_timers);
    sqlite3_finalize(committer->begin);
    sqlite3_finalize(committer->commit);
}

static bool execute(sqlite3_stmt *statement)
{
    const bool is_done = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_reset(statement);
    return is_done;
}

/* Binds `count` packed cells to the parameters from `first`. They must outlast the binding. */
static void bind_cells(const char *packed, int count, sqlite3_stmt *statement, int first)
{
    for (int parameter = first; parameter < first + count; parameter++) {
        const struct cell cell = cells_unpack(&packed);
        if (cell.type == CELL_INTEGER)
            sqlite3_bind_int64(statement, parameter, cell.integer);
        else /* Absent text binds NULL. */
            sqlite3_bind_text(statement, parameter, cell.text.bytes, (int)cell.text.length,
                              SQLITE_STATIC);
    }
}

static bool execute_with(sqlite3_stmt *statement, const char *cells)
{
    bind_cells(cells, sqlite3_bind_parameter_count(statement), statement, 1);
    return execute(statement);
}

static bool put_timers(struct committer *committer, const char *const rows[TIMERS_AT_ONCE])
{
    const int columns = relation_shapes[RELATION_TIMERS].columns;
    for (int row = 0; row < TIMERS_AT_ONCE; row++)
        bind_cells(rows[row], columns, committer->put_timers, 1 + row * columns);
    return execute(committer->put_timers);
}

/* Order matters only within a relation, so rows of `timers` can wait to be put together. */
static bool apply_all_but_removals(struct committer *committer, const struct buffer *batch)
{
    const char *timers[TIMERS_AT_ONCE];
    size_t waiting = 0;
    struct change change;
    for (size_t offset = 0; batch_next(batch, &offset, &change);) {
        if (change.relation != RELATION_TIMERS) {
            sqlite3_stmt **kind = change.kind == CHANGE_PUT ? committer->put : committer->delete;
            if (!execute_with(kind[change.relation], change.cells))
                return false;
        } else if (change.kind == CHANGE_PUT) {
            timers[waiting] = change.cells;
            waiting = (waiting + 1) % TIMERS_AT_ONCE;
            if (waiting == 0 && !put_timers(committer, timers))
                return false;
        }
    }
    for (size_t i = 0; i < waiting; i++)
        if (!execute_with(committer->put[RELATION_TIMERS], timers[i]))
            return false;
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    const int64_t one = *(const int64_t *)a;
    const int64_t other = *(const int64_t *)b;
    return (one > other) - (one < other);
}

/* In the order of the relations, so that each page is read and written once. */
static bool remove_timers(struct committer *committer, size_t count)
{
    qsort(committer->removals, count, sizeof *committer->removals, compare_ids);
    for (size_t i = 0; i < count; i++) {
        for (enum relation relation = RELATION_TIMERS; relation <= RELATION_JOBS; relation++) {
            sqlite3_bind_int64(committer->delete[relation], 1, committer->removals[i]);
            if (!execute(committer->delete[relation]))
                return false;
        }
    }
    return true;
}

/* These can come last, because an id is never used again. */
static bool apply_removals(struct committer *committer, const struct buffer *batch)
{
    size_t count = 0;
    struct change change;
    for (size_t offset = 0; batch_next(batch, &offset, &change);) {
        if (change.relation != RELATION_TIMERS || change.kind != CHANGE_DELETE)
            continue;
        committer->removals[count] = cells_unpack(&change.cells).integer;
        count = (count + 1) % REMOVALS_AT_ONCE;
        if (count == 0 && !remove_timers(committer, REMOVALS_AT_ONCE))
            return false;
    }
    return remove_timers(committer, count);
}

/* Writes to a file that has lost its name succeed, and are gone at the next start. */
static bool has_moved(sqlite3 *db)
{
    int moved = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

/* After a failed sync the kernel may have dropped the pages, so syncing again proves nothing.
 * SQLite does not count the failed commit as part of the log, so a retry writes all of it anew. */
bool commit_apply(struct committer *committer, const struct buffer *batch, struct cause *cause)
{
    if (has_moved(committer->database->db)) {
        *cause = (struct cause){"its file has been removed or replaced"};
        return false;
    }
    if (execute(committer->begin) && apply_all_but_removals(committer, batch) &&
        apply_removals(committer, batch) && execute(committer->commit))
        return true;
    *cause = database_cause(committer->database);
    if (!sqlite3_get_autocommit(committer->database->db))
        sqlite3_exec(committer->database->db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

void commit_checkpoint(struct committer *committer)
{
    sqlite3_wal_checkpoint_v2(committer->database->db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL,
                              NULL);
    committer->log_pages = 0;
}

bool commit_log_is_long(const struct committer *committer)
{
    return committer->log_pages >= LONG_LOG_PAGES;
}
