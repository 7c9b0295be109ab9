/* The least that a store must do, in memory. Starts zeroed. */
#pragma once

#include "daemon/core/requests/core.h"

struct disk {
    struct row *rows;
    size_t count;
    bool has_anchor;
    struct anchor anchor;
    struct high_water used;
};

/* Takes all that is unsaved, as one commit. */
void disk_commit(struct disk *disk, struct core *core);
void disk_load(const struct disk *disk, struct core *core);
void disk_free(struct disk *disk);
