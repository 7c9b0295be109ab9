#include "daemon/store/sqlite/upkeep.h"

#include <stdlib.h>

/* Short, because a sync is quicker where it overwrites the log than where it extends it. */
#define LONG_LOG_PAGES 1000
#define LONG_LOG_COMMITS 128
/* The next commit waits for a step of folding, so steps are short. */
#define SETS_IN_A_STEP 256
#define IDS_IN_A_STEP 16384
#define PAGES_IN_A_STEP 256

/* This also keeps SQLite from making checkpoints inside commits, where replies wait on them. */
static int note_log_length(void *context, sqlite3 *db, const char *name, int pages)
{
    (void)db;
    (void)name;
    struct upkeep *upkeep = context;
    /* Growing takes two pages at least: the new one, and the first, which has the size. */
    upkeep->room->is_ample &= pages == upkeep->log_pages + 1;
    upkeep->log_pages = pages;
    upkeep->log_commits++;
    return SQLITE_OK;
}

void upkeep_begin(struct upkeep *upkeep, struct removals *removals, struct room *room)
{
    *upkeep = (struct upkeep){
        .db = removals->db, .removals = removals, .room = room, .has_removals = true};
    sqlite3_wal_hook(upkeep->db, note_log_length, upkeep);
}

void upkeep_checkpoint(struct upkeep *upkeep)
{
    sqlite3_wal_checkpoint(upkeep->db, "main");
    upkeep->log_pages = upkeep->log_commits = 0;
}

static void checkpoint_if_long(struct upkeep *upkeep)
{
    if (upkeep->log_pages >= LONG_LOG_PAGES || upkeep->log_commits >= LONG_LOG_COMMITS)
        upkeep_checkpoint(upkeep);
}

static int64_t count_removals(struct upkeep *upkeep)
{
    int64_t rows = 0;
    if (upkeep->has_removals && removals_count(upkeep->removals, &rows))
        upkeep->has_removals = rows > 0;
    return rows;
}

/* A fold may rewrite the whole file, so it waits until half as much has been written anyway. */
static bool is_fold_due(struct upkeep *upkeep)
{
    const int64_t rows = count_removals(upkeep);
    const bool is_due = rows >= REMOVALS_IN_A_FOLD || upkeep->bytes_since >= upkeep->room->used / 2;
    if (rows == 0 || is_due)
        upkeep->bytes_since = 0;
    return rows > 0 && is_due;
}

void upkeep_follow(struct upkeep *upkeep, int64_t bytes, size_t removed)
{
    struct removals *removals = upkeep->removals;
    upkeep->has_removals |= removed > 0;
    upkeep->bytes_since += bytes;
    checkpoint_if_long(upkeep);
    if (!removals_are_folding(removals) && !is_fold_due(upkeep))
        return;
    /* Twice as many go as came, so that a fold ends however busy the store is. */
    const size_t enough = (removals_are_folding(removals) ? removals->done : 0) + 2 * removed;
    while (removals_fold_some(removals, SETS_IN_A_STEP)) {
        checkpoint_if_long(upkeep);
        if (!removals_are_folding(removals) || removals->done >= enough)
            return;
    }
}

void upkeep_make_room(struct upkeep *upkeep)
{
    upkeep_checkpoint(upkeep);
    /* A full disk may leave the log room only for smaller steps. */
    for (size_t step = SETS_IN_A_STEP; step > 0 && count_removals(upkeep) > 0;
         upkeep_checkpoint(upkeep))
        if (!removals_fold_some(upkeep->removals, step))
            step /= 4;
}

static bool remove_some(struct upkeep *upkeep, const int64_t ids[], size_t count)
{
    const bool is_saved =
        sql_execute(upkeep->db, "BEGIN IMMEDIATE") && removals_add(upkeep->removals, ids, count) &&
        room_find(upkeep->room, true) == ROOM_FOUND && sql_execute(upkeep->db, "COMMIT");
    sql_roll_back(upkeep->db);
    upkeep->has_removals = true;
    upkeep_make_room(upkeep);
    return is_saved;
}

bool upkeep_remove(struct upkeep *upkeep, int64_t ids[], size_t count)
{
    qsort(ids, count, sizeof *ids, removals_compare_ids);
    size_t done = 0;
    for (size_t step = IDS_IN_A_STEP; step > 0 && done < count;) {
        step = step < count - done ? step : count - done;
        if (remove_some(upkeep, ids + done, step))
            done += step;
        else
            step /= 4;
    }
    return done == count;
}

static int64_t count_free_pages(const struct upkeep *upkeep)
{
    int64_t pages = 0;
    sql_ask_number(upkeep->db, "PRAGMA freelist_count", &pages);
    return pages;
}

bool upkeep_shrink(struct upkeep *upkeep)
{
    const int64_t at_first = count_free_pages(upkeep);
    int64_t left = at_first;
    for (int step = PAGES_IN_A_STEP; step > 0 && left > 0;) {
        sql_execute(upkeep->db, "PRAGMA incremental_vacuum(%d)", step);
        const int64_t before = left;
        left = count_free_pages(upkeep);
        upkeep_checkpoint(upkeep);
        if (left >= before)
            step /= 4;
    }
    room_give_back(upkeep->room);
    return left < at_first;
}
