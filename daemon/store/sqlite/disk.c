#include "daemon/store/sqlite/disk.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>

#include "daemon/base/list.h"
#include "proto/protocol.h"
#include "proto/text.h"

/* SQLite's own layer takes less than 128 KiB a call. */
#define JOINED_BYTES (120 * KIB)
#define UNSYNCED_BYTES (16 * MIB)

/* Follows the lower layer's part of a file, whose methods it replaces with `methods`. */
struct layer {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *below;
    struct disk *disk;
    size_t unsynced;
    /* Only for the log. Other readers learn of a commit after its sync, so they miss nothing. */
    char *joined;
    size_t joined_length;
    sqlite3_int64 joined_offset;
};

static struct layer *layer_of(const sqlite3_file *file)
{
    return CONTAINER_OF(file->pMethods, struct layer, methods);
}

static int note_outcome(struct layer *layer, int code)
{
    if (code == SQLITE_OK)
        atomic_fetch_add_explicit(&layer->disk->progress, 1, memory_order_relaxed);
    else
        layer->disk->error = errno;
    return code;
}

static int sync_below(sqlite3_file *file, int flags)
{
    struct layer *layer = layer_of(file);
    layer->unsynced = 0;
    return note_outcome(layer, layer->below->xSync(file, flags));
}

static int write_below(sqlite3_file *file, const void *bytes, size_t length, sqlite3_int64 offset)
{
    struct layer *layer = layer_of(file);
    const int code = note_outcome(layer, layer->below->xWrite(file, bytes, (int)length, offset));
    layer->unsynced += length;
    return code == SQLITE_OK && layer->unsynced >= UNSYNCED_BYTES
               ? sync_below(file, SQLITE_SYNC_NORMAL)
               : code;
}

static int flush(sqlite3_file *file)
{
    struct layer *layer = layer_of(file);
    const size_t length = layer->joined_length;
    layer->joined_length = 0;
    return length ? write_below(file, layer->joined, length, layer->joined_offset) : SQLITE_OK;
}

static int on_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    struct layer *layer = layer_of(file);
    const size_t length = (size_t)count;
    if (offset != layer->joined_offset + (sqlite3_int64)layer->joined_length ||
        layer->joined_length + length > JOINED_BYTES) {
        const int code = flush(file);
        if (code != SQLITE_OK)
            return code;
        layer->joined_offset = offset;
    }
    if (!layer->joined || length > JOINED_BYTES)
        return write_below(file, bytes, length, offset);
    memcpy(layer->joined + layer->joined_length, bytes, length);
    layer->joined_length += length;
    return SQLITE_OK;
}

static int on_read(sqlite3_file *file, void *bytes, int count, sqlite3_int64 offset)
{
    const struct layer *layer = layer_of(file);
    const int code = offset + count > layer->joined_offset ? flush(file) : SQLITE_OK;
    return code == SQLITE_OK ? layer->below->xRead(file, bytes, count, offset) : code;
}

static int on_sync(sqlite3_file *file, int flags)
{
    const int code = flush(file);
    return code == SQLITE_OK ? sync_below(file, flags) : code;
}

static int on_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    const int code = flush(file);
    return code == SQLITE_OK ? layer_of(file)->below->xTruncate(file, size) : code;
}

static int on_size(sqlite3_file *file, sqlite3_int64 *size)
{
    const int code = flush(file);
    return code == SQLITE_OK ? layer_of(file)->below->xFileSize(file, size) : code;
}

/* What is still joined belongs to no commit. */
static int on_close(sqlite3_file *file)
{
    const struct layer *layer = layer_of(file);
    sqlite3_free(layer->joined);
    file->pMethods = layer->below;
    return file->pMethods->xClose(file);
}

static size_t layer_offset(const struct disk *disk)
{
    const size_t unit = alignof(struct layer);
    return ((size_t)disk->below->szOsFile + unit - 1) / unit * unit;
}

static int on_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted)
{
    struct disk *disk = CONTAINER_OF(vfs, struct disk, vfs);
    const int code = disk->below->xOpen(disk->below, path, file, flags, granted);
    if (code != SQLITE_OK)
        return code;
    struct layer *layer = (struct layer *)((char *)file + layer_offset(disk));
    *layer = (struct layer){
        .methods = *file->pMethods,
        .below = file->pMethods,
        .disk = disk,
        .joined = flags & SQLITE_OPEN_WAL ? sqlite3_malloc64(JOINED_BYTES) : NULL,
    };
    layer->methods.xWrite = on_write;
    layer->methods.xRead = on_read;
    layer->methods.xSync = on_sync;
    layer->methods.xTruncate = on_truncate;
    layer->methods.xFileSize = on_size;
    layer->methods.xClose = on_close;
    file->pMethods = &layer->methods;
    return SQLITE_OK;
}

void disk_begin(struct disk *disk)
{
    snprintf(disk->name, sizeof disk->name, "timerd-%p", (void *)disk);
    disk->below = sqlite3_vfs_find(NULL);
    if (!disk->below)
        return;
    disk->vfs = *disk->below;
    disk->vfs.zName = disk->name;
    disk->vfs.szOsFile = (int)(layer_offset(disk) + sizeof(struct layer));
    disk->vfs.xOpen = on_open;
    sqlite3_vfs_register(&disk->vfs, 0);
}

void disk_end(struct disk *disk)
{
    if (disk->below)
        sqlite3_vfs_unregister(&disk->vfs);
}
