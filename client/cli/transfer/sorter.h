/* Sorts any number of items in a few megabytes. What does not fit goes, in sorted stretches, to a
 * file with no name in $TMPDIR or /var/tmp, and the stretches are merged as they are read. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "proto/buffer.h"

/* Start zeroed. */
struct sorter {
    struct buffer items;
    size_t count;
    const char **order; /* of `items`, once they are sorted */
    size_t next;
    FILE *file;
    int64_t file_size;
    struct sorter_stretch *stretches;
    size_t stretch_count;
    bool has_failed; /* it has complained, and gives no more items */
};

struct sorter_item {
    struct text key; /* compared as bytes, and then `number` is */
    uint64_t number;
    struct text value;
};

void sorter_add(struct sorter *sorter, struct sorter_item item);

/* Starts a pass over the items, after which none may be added. */
void sorter_rewind(struct sorter *sorter);

/* The item lasts until the next call. */
bool sorter_next(struct sorter *sorter, struct sorter_item *item);

void sorter_free(struct sorter *sorter);
