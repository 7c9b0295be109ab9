/* Applies batches to the database. For one thread at a time. */
#pragma once

#include "daemon/store/batch.h"
#include "daemon/store/sqlite/database.h"

#define REMOVALS_AT_ONCE 32768

struct committer {
    const struct database *database;
    sqlite3_stmt *begin;
    sqlite3_stmt *commit;
    sqlite3_stmt *put[RELATION_COUNT];
    sqlite3_stmt *delete[RELATION_COUNT];
    sqlite3_stmt *put_timers; /* many rows at once */
    int log_pages;            /* in the write-ahead log since its last checkpoint */
    int64_t removals[REMOVALS_AT_ONCE];
};

/* False with the error left in the database. Call commit_finalize either way. */
bool commit_prepare(struct committer *committer, const struct database *database);
void commit_finalize(struct committer *committer);

/* True only once the whole batch is on disk. */
bool commit_apply(struct committer *committer, const struct buffer *batch, struct cause *cause);

/* Copies the log into the file, so that the log is written from its start again. A failure loses
 * nothing: the log goes on growing until a commit fails too. */
void commit_checkpoint(struct committer *committer);
bool commit_log_is_long(const struct committer *committer);
