#include "daemon/store/sqlite/disk.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>

#include "daemon/base/list.h"
#include "proto/protocol.h"

#define UNSYNCED_BYTES (16 * MIB)

/* Follows the lower layer's part of a file, whose methods it replaces with `methods`. */
struct layer {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *below;
    struct disk *disk;
    size_t unsynced;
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

static int on_sync(sqlite3_file *file, int flags)
{
    struct layer *layer = layer_of(file);
    layer->unsynced = 0;
    return note_outcome(layer, layer->below->xSync(file, flags));
}

static int on_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    struct layer *layer = layer_of(file);
    const int code = note_outcome(layer, layer->below->xWrite(file, bytes, count, offset));
    layer->unsynced += (size_t)count;
    return code == SQLITE_OK && layer->unsynced >= UNSYNCED_BYTES
               ? on_sync(file, SQLITE_SYNC_NORMAL)
               : code;
}

static int on_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    const struct layer *layer = layer_of(file);
    const int64_t least = layer->disk->least_size;
    return least == DISK_KEEPS_SIZE ? SQLITE_OK
                                    : layer->below->xTruncate(file, size > least ? size : least);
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
    *layer = (struct layer){.methods = *file->pMethods, .below = file->pMethods, .disk = disk};
    layer->methods.xWrite = on_write;
    layer->methods.xSync = on_sync;
    if (flags & SQLITE_OPEN_MAIN_DB)
        layer->methods.xTruncate = on_truncate;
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
