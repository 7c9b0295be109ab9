/* A file with no name, in which the pieces of a very large batch wait for its commit. */
#pragma once

#include <sys/types.h>

#include "proto/buffer.h"

struct spill {
    int on_disk; /* -1 if it could not be made: nothing can then be added */
    int file;    /* the same, unless the pieces were moved to memory */
    off_t length;
};

void spill_open(struct spill *spill, int folder);
void spill_close(struct spill *spill);

bool spill_add(struct spill *spill, const struct buffer *piece);

/* Reads the piece at `*offset`, which is below `length`, and moves past it. */
bool spill_read(const struct spill *spill, off_t *offset, struct buffer *piece);

/* Gives the pieces' room back to a full disk, until they are cleared. False if it gave none. */
bool spill_move_to_memory(struct spill *spill);

void spill_clear(struct spill *spill);
