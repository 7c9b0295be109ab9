/* A batch is one transaction. It needs room twice: in the log, and then in the file.
 *
 * When it does not fit, the removals in it are what would make room, but they free nothing until
 * they are committed. So those that nothing depends on are saved first, a few at a time. The file
 * then gives its free pages back to the disk, where the log can have them too, and the rest of the
 * batch is tried again, still as one. */
#include "daemon/store/sqlite/commit.h"

#include <stdio.h>

/* A batch up to this size adds too few pages to use up the reserve. */
#define SMALL_BATCH_BYTES 512

bool commit_prepare(struct committer *committer, struct database *database)
{
    sqlite3 *db = database->db;
    committer->database = database;
    spill_open(&committer->spill, database->folder);
    if (!removals_prepare(&committer->removals, db))
        return false;
    upkeep_begin(&committer->upkeep, &committer->removals, &database->room);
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

static bool begin(const struct committer *committer)
{
    return !sqlite3_get_autocommit(committer->database->db) || sql_run(committer->begin);
}

void commit_expect(struct committer *committer, bool is_expected)
{
    if (is_expected)
        begin(committer);
    else
        sql_roll_back(committer->database->db);
}

static enum commit_outcome blame_database(const struct committer *committer, struct cause *cause)
{
    *cause = database_cause(committer->database);
    return database_is_full(committer->database) ? COMMIT_FULL : COMMIT_FAILED;
}

static enum commit_outcome apply_spilt(struct committer *committer, struct cause *cause)
{
    struct buffer piece = {0};
    enum commit_outcome attempt = COMMIT_SAVED;
    for (off_t offset = 0; attempt == COMMIT_SAVED && offset < committer->spill.length;) {
        if (!spill_read(&committer->spill, &offset, &piece)) {
            *cause = (struct cause){"the changes that were set aside cannot be read back"};
            attempt = COMMIT_FAILED;
        } else if (!apply_batch(&committer->applier, &piece)) {
            attempt = blame_database(committer, cause);
        }
    }
    buffer_free(&piece);
    return attempt;
}

static enum commit_outcome find_room(struct committer *committer, const struct buffer *batch,
                                     struct cause *cause)
{
    if (committer->database->room.is_ample && committer->spill.length == 0 &&
        batch->length <= SMALL_BATCH_BYTES)
        return COMMIT_SAVED;
    const struct tally *tally = &committer->applier.tally;
    const bool may_use_reserve = tally->rows_put == 0 || tally->removed > tally->timers_put;
    const enum room_outcome room = room_find(&committer->database->room, may_use_reserve);
    if (room == ROOM_FOUND)
        return COMMIT_SAVED;
    if (room == ROOM_UNKNOWN)
        return blame_database(committer, cause);
    snprintf(cause->text, sizeof cause->text, "%s", sqlite3_errstr(SQLITE_FULL));
    return COMMIT_FULL;
}

static enum commit_outcome transact(struct committer *committer, const struct buffer *batch,
                                    struct cause *cause)
{
    if (!begin(committer))
        return blame_database(committer, cause);
    enum commit_outcome attempt = apply_spilt(committer, cause);
    if (attempt != COMMIT_SAVED)
        return attempt;
    if (!apply_batch(&committer->applier, batch))
        return blame_database(committer, cause);
    attempt = find_room(committer, batch, cause);
    if (attempt != COMMIT_SAVED)
        return attempt;
    return sql_run(committer->commit) ? COMMIT_SAVED : blame_database(committer, cause);
}

static struct buffer list_removals(const struct committer *committer, const struct buffer *batch,
                                   bool only_separable)
{
    struct buffer ids = {0};
    struct buffer piece = {0};
    for (off_t offset = 0;
         offset < committer->spill.length && spill_read(&committer->spill, &offset, &piece);)
        apply_list_removals(&piece, only_separable, &ids);
    buffer_free(&piece);
    apply_list_removals(batch, only_separable, &ids);
    return ids;
}

/* After a failed sync the kernel may have dropped the pages, so syncing again proves nothing.
 * SQLite does not count the failed commit as part of the log, so a retry writes all of it anew. */
static enum commit_outcome try_once(struct committer *committer, const struct buffer *batch,
                                    bool is_in_doubt, struct cause *cause)
{
    /* Nothing should be built on a log whose sync failed. And on a full disk, the room that the
     * store already has may be enough. */
    if (is_in_doubt) {
        commit_expect(committer, false);
        upkeep_make_room(&committer->upkeep);
    }
    if (!database_check_files(committer->database, cause)) {
        commit_expect(committer, false);
        /* A log that has lost its name holds the only copy of the latest commits. */
        upkeep_checkpoint(&committer->upkeep);
        return COMMIT_FAILED;
    }
    /* The rows of timers that the batch goes on to remove may be what did not fit. */
    struct buffer doomed =
        is_in_doubt ? list_removals(committer, batch, false) : (struct buffer){0};
    apply_begin(&committer->applier, &doomed);
    const enum commit_outcome attempt = transact(committer, batch, cause);
    sql_roll_back(committer->database->db);
    buffer_free(&doomed);
    if (attempt == COMMIT_FULL)
        room_give_back(&committer->database->room);
    return attempt;
}

/* A batch only grows between tries, so those that were saved at an earlier one are its first. */
static void remove_ahead(struct committer *committer, const struct buffer *batch)
{
    struct buffer ids = list_removals(committer, batch, true);
    const size_t count = ids.length / sizeof(int64_t);
    const size_t saved = committer->removed_ahead;
    if (!ids.failed && count > saved &&
        upkeep_remove(&committer->upkeep, (int64_t *)(void *)ids.bytes + saved, count - saved))
        committer->removed_ahead = count;
    buffer_free(&ids);
}

enum commit_outcome commit_batch(struct committer *committer, const struct buffer *batch,
                                 bool is_in_doubt, struct cause *cause)
{
    enum commit_outcome attempt = try_once(committer, batch, is_in_doubt, cause);
    if (attempt == COMMIT_FULL && !is_in_doubt)
        attempt = try_once(committer, batch, true, cause);
    if (attempt == COMMIT_FULL) {
        const size_t saved = committer->removed_ahead;
        const bool has_moved = spill_move_to_memory(&committer->spill);
        remove_ahead(committer, batch);
        if (upkeep_shrink(&committer->upkeep) || has_moved || committer->removed_ahead > saved)
            attempt = try_once(committer, batch, true, cause);
    }
    if (attempt != COMMIT_SAVED)
        return attempt;
    committer->removed_ahead = 0;
    committer->database->room.is_scarce = false;
    committer->batch_bytes = (int64_t)batch->length + committer->spill.length;
    spill_clear(&committer->spill);
    return COMMIT_SAVED;
}
