#include "daemon/store/sqlite/room.h"

#include "proto/protocol.h"

#define LEAST_RESERVE ((int64_t)(64 * KIB))
/* Enough for the removal of every timer, unless their ids lie far apart. */
#define RESERVE_SHARE 32

static int64_t size_of(sqlite3_file *file)
{
    sqlite3_int64 size = 0;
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

enum room_outcome room_find(sqlite3 *db, bool may_use_reserve, int64_t *bytes)
{
    sqlite3_file *file;
    int64_t pages;
    int64_t page_size;
    int64_t free_pages;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (!sql_ask_number(db, "PRAGMA page_count", &pages) ||
        !sql_ask_number(db, "PRAGMA page_size", &page_size))
        return ROOM_UNKNOWN;
    *bytes = pages * page_size;
    const int64_t reserve = LEAST_RESERVE + pages / RESERVE_SHARE * page_size;
    const int64_t size = size_of(file);
    if (*bytes + reserve <= size || extend(file, *bytes + 2 * reserve))
        return ROOM_FOUND;

    if (!sql_ask_number(db, "PRAGMA freelist_count", &free_pages))
        return ROOM_UNKNOWN;
    const int64_t lacking = may_use_reserve ? 0 : reserve - free_pages * page_size;
    const int64_t needed = *bytes + (lacking > 0 ? lacking : 0);
    return needed <= size || extend(file, needed) ? ROOM_FOUND : ROOM_LACKING;
}
