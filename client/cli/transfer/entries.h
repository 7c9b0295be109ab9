/* An export in memory, and its entries: its lines, or the elements of one JSON array. */
#pragma once

#include "client/cli/text/input.h"
#include "proto/scan.h"

struct entries {
    struct input input;
    struct buffer text; /* as far as it has been read */
    size_t used;
    uint64_t line; /* where `used` is */
    bool is_array;
    struct scanner elements;
};

struct entry {
    uint64_t line;
    size_t start; /* in `text`, which may yet move */
    size_t length;
    const char *fault; /* instead of those two. No entry follows */
};

/* Complains if the input cannot be read, or is another kind of file. Close it in either case. */
bool entries_open(struct entries *entries, const char *path);
void entries_close(struct entries *entries);

/* The entry is not yet known to be JSON. At the end, see `input.has_failed`. */
bool entries_next(struct entries *entries, struct entry *entry);

static inline struct text entries_text(const struct entries *entries, const struct entry *entry)
{
    return (struct text){entries->text.bytes + entry->start, entry->length};
}
