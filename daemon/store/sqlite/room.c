#include "daemon/store/sqlite/room.h"

#include "daemon/store/sqlite/schema.h"
#include "proto/protocol.h"

#define LEAST_RESERVE ((int64_t)(64 * KIB))
/* Enough for the removal of every timer, unless their ids lie far apart. */
#define RESERVE_SHARE 32
/* Other programs may take what the log gives back, and removals must still get through it. */
#define LEAST_LOG_BYTES (1 << 20)

static sqlite3_file *file_of(const struct room *room, int which)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(room->db, "main", which, (void *)&file);
    return file;
}

static int64_t size_of(sqlite3_file *file)
{
    sqlite3_int64 size = 0;
    if (file && file->pMethods)
        file->pMethods->xFileSize(file, &size);
    return size;
}

/* SQLite takes the hint only if it has a chunk size. */
static bool extend(sqlite3_file *file, sqlite3_int64 size)
{
    int chunk = 512;
    file->pMethods->xFileControl(file, SQLITE_FCNTL_CHUNK_SIZE, &chunk);
    return file->pMethods->xFileControl(file, SQLITE_FCNTL_SIZE_HINT, &size) == SQLITE_OK;
}

static bool measure(struct room *room)
{
    int64_t pages;
    if ((room->page_size == 0 && !sql_ask_number(room->db, "PRAGMA page_size", &room->page_size)) ||
        !sql_ask_number(room->db, "PRAGMA page_count", &pages))
        return false;
    room->used = pages * room->page_size;
    return true;
}

static int64_t reserve_of(const struct room *room)
{
    return LEAST_RESERVE + room->used / room->page_size / RESERVE_SHARE * room->page_size;
}

enum room_outcome room_find(struct room *room, bool may_use_reserve)
{
    if (!measure(room))
        return ROOM_UNKNOWN;
    sqlite3_file *file = file_of(room, SQLITE_FCNTL_FILE_POINTER);
    const int64_t reserve = reserve_of(room);
    const int64_t size = size_of(file);
    room->is_ample = room->used + reserve <= size ||
                     (!room->is_scarce && extend(file, room->used + 2 * reserve));
    if (room->is_ample)
        return ROOM_FOUND;

    int64_t free_pages;
    if (!sql_ask_number(room->db, "PRAGMA freelist_count", &free_pages))
        return ROOM_UNKNOWN;
    const int64_t lacking = may_use_reserve ? 0 : reserve - free_pages * room->page_size;
    const int64_t needed = room->used + (lacking > 0 ? lacking : 0);
    return needed <= size || extend(file, needed) ? ROOM_FOUND : ROOM_LACKING;
}

/* SQLite cuts the log at the first commit after a checkpoint, and the file at a checkpoint that has
 * something to copy. So this makes a commit that changes nothing. */
void room_give_back(struct room *room)
{
    room->is_scarce = true;
    room->is_ample = false;
    if (!measure(room))
        return;
    const int64_t kept = room->used + reserve_of(room);
    const bool file_has_spare = size_of(file_of(room, SQLITE_FCNTL_FILE_POINTER)) > kept;
    if (!file_has_spare && size_of(file_of(room, SQLITE_FCNTL_JOURNAL_POINTER)) <= LEAST_LOG_BYTES)
        return;
    sqlite3_wal_checkpoint(room->db, "main");
    sql_execute(room->db, "PRAGMA journal_size_limit = %d; PRAGMA user_version = %d",
                LEAST_LOG_BYTES, STORE_FORMAT);
    sql_execute(room->db, "PRAGMA journal_size_limit = %d", ROOM_USUAL_LOG_BYTES);
    room->disk->least_size = file_has_spare ? kept : DISK_KEEPS_SIZE;
    sqlite3_wal_checkpoint(room->db, "main");
    room->disk->least_size = DISK_KEEPS_SIZE;
}
