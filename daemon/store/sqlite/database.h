/* The file timerd.db: making it, opening it, and deciding whether it can be trusted. */
#pragma once

#include <pthread.h>

#include "daemon/store/backend.h"
#include "daemon/store/sqlite/room.h"

struct database {
    sqlite3 *db;
    struct disk disk;
    struct room room;
    char *path;
    int folder; /* locked */
    bool is_new;
    int found_format;
    uint64_t log_inode;
    pthread_t checker; /* of its pages, while it loads */
    bool has_checker;
};

/* Opens it, checks its format, and leaves a transaction open in which it is of the
 * current format. The file stays as it was until database_accept. Close it even on failure. */
bool database_open(struct database *database, const struct store_options *options,
                   struct fault *fault);

/* Call once its contents have proved sound. Its pages may yet prove not to be. */
bool database_accept(struct database *database, struct fault *fault);

/* Writes to a file that has lost its name succeed, and are gone at the next start. */
bool database_check_files(const struct database *database, struct cause *cause);

/* `is_sound` lets the log be folded into the file, and removed. */
void database_close(struct database *database, bool is_sound);

/* These set the fault, with advice, and are false: for SQLite's latest error, and for damage. */
bool database_refuse(const struct database *database, struct fault *fault);
__attribute__((format(printf, 3, 4))) bool database_refuse_damage(const struct database *database,
                                                                  struct fault *fault,
                                                                  const char *format, ...);

/* Whether SQLite's latest error was for want of room. */
bool database_is_full(const struct database *database);

/* SQLite's latest error, with the system's if there is one. */
struct cause database_cause(const struct database *database);
