/* What the writer does between commits: checkpoints, and folding in removals. A failure here loses
 * nothing, and is met again by a later commit if it matters. */
#pragma once

#include "daemon/store/sqlite/removals.h"
#include "daemon/store/sqlite/room.h"

struct upkeep {
    sqlite3 *db;
    struct removals *removals;
    struct room *room;
    int log_pages; /* in the write-ahead log since its last checkpoint */
    int log_commits;
    bool has_removals;   /* some may wait to be folded in */
    int64_t bytes_since; /* committed while they waited */
};

void upkeep_begin(struct upkeep *upkeep, struct removals *removals, struct room *room);

/* A share of the work that keeps up with a commit of this size. */
void upkeep_follow(struct upkeep *upkeep, int64_t bytes, size_t removed);

/* Copies the log into the file, so that the log is written from its start again. */
void upkeep_checkpoint(struct upkeep *upkeep);

/* Frees all the room that it can, in the file and in the log. */
void upkeep_make_room(struct upkeep *upkeep);

/* These two are for a full disk, and go in steps as small as the log needs. The first sorts the
 * ids, and removes those timers for good. The second gives the file's free pages back to the disk,
 * but for its reserve, and is false if it gave none. */
bool upkeep_remove(struct upkeep *upkeep, int64_t ids[], size_t count);
bool upkeep_shrink(struct upkeep *upkeep);
