#include "daemon/store/sqlite/sqlite.h"

#include <stdlib.h>

#include "daemon/store/sqlite/commit.h"
#include "daemon/store/sqlite/rows.h"

struct sqlite {
    struct backend backend;
    struct database database;
    struct committer committer;
    struct rows *rows; /* while loading */
};

static struct sqlite *sqlite_of(const struct backend *backend)
{
    return CONTAINER_OF(backend, struct sqlite, backend);
}

static void close_backend(struct backend *backend, bool is_sound)
{
    struct sqlite *sqlite = sqlite_of(backend);
    if (is_sound) {
        commit_expect(&sqlite->committer, false);
        upkeep_make_room(&sqlite->committer.upkeep);
    }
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

static bool read_row(struct backend *backend, enum relation relation, struct row *row,
                     struct fault *fault)
{
    struct sqlite *sqlite = sqlite_of(backend);
    if (!sqlite->rows)
        sqlite->rows = rows_begin(&sqlite->database, fault);
    return sqlite->rows && rows_next(sqlite->rows, relation, row, fault);
}

static void end_reading(struct backend *backend)
{
    rows_end(sqlite_of(backend)->rows);
    sqlite_of(backend)->rows = NULL;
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

static void expect(struct backend *backend, bool is_expected)
{
    commit_expect(&sqlite_of(backend)->committer, is_expected);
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
    .expect = expect,
    .close = close_backend,
};
