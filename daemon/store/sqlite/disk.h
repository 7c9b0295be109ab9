/* A thin layer between SQLite and its files. It shows whether the disk is getting on, and keeps
 * each sync short enough to tell from a hang. */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>

struct disk {
    sqlite3_vfs vfs;
    sqlite3_vfs *below;
    char name[32];        /* to open a database with */
    atomic_uint progress; /* changes with each write or sync that succeeds */
    int error; /* the errno of the latest that failed, which SQLite does not always keep */
};

/* Goes on top of SQLite's default. It must not move until disk_end, which takes a zeroed one. */
void disk_begin(struct disk *disk);
void disk_end(struct disk *disk);
