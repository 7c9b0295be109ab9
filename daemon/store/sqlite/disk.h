/* A thin layer between SQLite and its files. It shows whether the disk is getting on, keeps each
 * sync short enough to tell from a hang, and keeps the room that the file was given (room.h). */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>
#include <stdint.h>

#define DISK_KEEPS_SIZE INT64_MAX

struct disk {
    sqlite3_vfs vfs;
    sqlite3_vfs *below;
    char name[32];        /* to open a database with */
    atomic_uint progress; /* changes with each write or sync that succeeds */
    int error;          /* the errno of the latest that failed, which SQLite does not always keep */
    int64_t least_size; /* the file is not cut below this */
};

/* Goes on top of SQLite's default. It must not move until disk_end, which takes a zeroed one. */
void disk_begin(struct disk *disk);
void disk_end(struct disk *disk);
