/* Keeps a full disk from locking the store for good.
 *
 * A log that cannot be copied into the file can never be used again, and then not even a cancel can
 * be saved. So the file is given its room before each commit, with a reserve that only removals may
 * use. Neither the file nor the log gives room back by itself, so once the disk has been found
 * full, each is cut to what it needs. */
#pragma once

#include "daemon/store/sqlite/disk.h"
#include "daemon/store/sqlite/sql.h"

/* A log that a large commit has grown is cut back to this. */
#define ROOM_USUAL_LOG_BYTES (32 << 20)

enum room_outcome {
    ROOM_FOUND,
    ROOM_LACKING,
    ROOM_UNKNOWN, /* the error is left in the connection */
};

struct room {
    sqlite3 *db;
    struct disk *disk;
    int64_t page_size; /* 0 until it is needed */
    int64_t used;      /* of the file's bytes, at the latest room_find */
    bool is_ample;     /* that found the whole reserve free, and the database has not grown since */
    bool is_scarce; /* from room_give_back until the caller clears it: take no more than needed */
};

/* Call at the end of a transaction, before its commit. */
enum room_outcome room_find(struct room *room, bool may_use_reserve);

/* Call between transactions. Another program's reading can leave it for the next call. */
void room_give_back(struct room *room);
