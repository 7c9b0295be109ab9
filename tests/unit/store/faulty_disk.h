/* A SQLite VFS that fails or hangs when told to, and knows what a power cut would leave: only the
 * writes that a successful sync covered. As on Linux, a failed sync forgets its writes. */
#pragma once

#include <stdbool.h>

enum disk_fault {
    DISK_FULL,
    DISK_WRITE_ERROR, /* after writing half */
    DISK_SYNC_ERROR,
    DISK_HANG, /* in a sync */
    DISK_FAULT_COUNT,
};

/* Call before a store is opened. It forgets any earlier store. */
void faulty_disk_install(void);

/* Takes a database that was made without it as being on disk. */
void faulty_disk_adopt(const char *path);

/* Lets `spared` calls of the kind through, and then strikes at each until it is healed. */
void faulty_disk_break(enum disk_fault fault, int spared);
void faulty_disk_heal(void);
int faulty_disk_strikes(void);

/* Lets a call that hangs finish; the next one hangs again. */
void faulty_disk_nudge(void);

int faulty_disk_syncs(void);

/* A new folder with what a power cut would leave of the store now. */
const char *faulty_disk_cut_power(void);
