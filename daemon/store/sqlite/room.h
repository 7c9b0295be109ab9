/* Keeps a full disk from locking the store for good.
 *
 * A log that cannot be copied into the file can never be used again, and then not even a cancel can
 * be saved. So the file is given its room before each commit, with a reserve that only removals may
 * use. */
#pragma once

#include "daemon/store/sqlite/sql.h"

enum room_outcome {
    ROOM_FOUND,
    ROOM_LACKING,
    ROOM_UNKNOWN, /* the error is left in the connection */
};

/* Call at the end of a transaction, before its commit. `*bytes` becomes the database's size. */
enum room_outcome room_find(sqlite3 *db, bool may_use_reserve, int64_t *bytes);
