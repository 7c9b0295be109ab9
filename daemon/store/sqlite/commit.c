#include "daemon/store/sqlite/commit.h"

#include <stdio.h>

#include "daemon/store/sqlite/room.h"

enum attempt {
    ATTEMPT_SAVED,
    ATTEMPT_FULL,
    ATTEMPT_FAILED,
};

bool commit_prepare(struct committer *committer, const struct database *database)
{
    sqlite3 *db = database->db;
    committer->database = database;
    spill_open(&committer->spill, database->folder);
    if (!removals_prepare(&committer->removals, db))
        return false;
    upkeep_begin(&committer->upkeep, &committer->removals);
    return apply_prepare(&committer->applier, &committer->removals) &&
           sql_prepare(db, &committer->begin, "BEGIN IMMEDIATE") &&
           sql_prepare(db, &committer->commit, "COMMIT");
}

void commit_finalize(struct committer *committer)
{
    if (!committer->database)
        return;
    apply_finalize(&committer->applier);
    removals_finalize(&committer->removals);
    spill_close(&committer->spill);
    sqlite3_finalize(committer->begin);
    sqlite3_finalize(committer->commit);
}

static enum attempt blame_database(const struct committer *committer, struct cause *cause)
{
    *cause = database_cause(committer->database);
    return sqlite3_errcode(committer->database->db) == SQLITE_FULL ? ATTEMPT_FULL : ATTEMPT_FAILED;
}

static enum attempt apply_spilt(struct committer *committer, struct cause *cause)
{
    struct buffer piece = {0};
    enum attempt attempt = ATTEMPT_SAVED;
    for (off_t offset = 0; attempt == ATTEMPT_SAVED && offset < committer->spill.length;) {
        if (!spill_read(&committer->spill, &offset, &piece)) {
            *cause = (struct cause){"the changes that were set aside cannot be read back"};
            attempt = ATTEMPT_FAILED;
        } else if (!apply_batch(&committer->applier, &piece)) {
            attempt = blame_database(committer, cause);
        }
    }
    buffer_free(&piece);
    return attempt;
}

static enum attempt find_room(struct committer *committer, struct cause *cause)
{
    const struct tally *tally = &committer->applier.tally;
    const bool may_use_reserve = tally->rows_put == 0 || tally->removed > tally->timers_put;
    const enum room_outcome room =
        room_find(committer->database->db, may_use_reserve, &committer->file_bytes);
    if (room == ROOM_FOUND)
        return ATTEMPT_SAVED;
    if (room == ROOM_UNKNOWN)
        return blame_database(committer, cause);
    snprintf(cause->text, sizeof cause->text, "%s", sqlite3_errstr(SQLITE_FULL));
    return ATTEMPT_FULL;
}

static enum attempt transact(struct committer *committer, const struct buffer *batch,
                             struct cause *cause)
{
    if (!sql_run(committer->begin))
        return blame_database(committer, cause);
    enum attempt attempt = apply_spilt(committer, cause);
    if (attempt != ATTEMPT_SAVED)
        return attempt;
    if (!apply_batch(&committer->applier, batch))
        return blame_database(committer, cause);
    attempt = find_room(committer, cause);
    if (attempt != ATTEMPT_SAVED)
        return attempt;
    return sql_run(committer->commit) ? ATTEMPT_SAVED : blame_database(committer, cause);
}

/* After a failed sync the kernel may have dropped the pages, so syncing again proves nothing.
 * SQLite does not count the failed commit as part of the log, so a retry writes all of it anew. */
static enum attempt try_once(struct committer *committer, const struct buffer *batch,
                             bool is_in_doubt, struct cause *cause)
{
    /* Nothing should be built on a log whose sync failed. And on a full disk, the room that the
     * store already has may be enough. */
    if (is_in_doubt)
        upkeep_make_room(&committer->upkeep);
    if (!database_check_files(committer->database, cause)) {
        /* A log that has lost its name holds the only copy of the latest commits. */
        upkeep_checkpoint(&committer->upkeep);
        return ATTEMPT_FAILED;
    }
    apply_begin(&committer->applier, is_in_doubt ? batch : NULL);
    const enum attempt attempt = transact(committer, batch, cause);
    sql_roll_back(committer->database->db);
    return attempt;
}

bool commit_batch(struct committer *committer, const struct buffer *batch, bool is_in_doubt,
                  struct cause *cause)
{
    enum attempt attempt = try_once(committer, batch, is_in_doubt, cause);
    if (attempt == ATTEMPT_FULL && !is_in_doubt)
        attempt = try_once(committer, batch, true, cause);
    if (attempt != ATTEMPT_SAVED)
        return false;
    committer->batch_bytes = (int64_t)batch->length + committer->spill.length;
    spill_clear(&committer->spill);
    return true;
}

void commit_tidy(struct committer *committer)
{
    upkeep_follow(&committer->upkeep, committer->batch_bytes, committer->applier.tally.removed,
                  committer->file_bytes);
}
