/* The entries of an export, a piece at a time: its lines, or the elements of one JSON array. */
#pragma once

#include "client/cli/text/input.h"
#include "proto/lines.h"

struct entries {
    struct input input;
    struct buffer window;
    bool is_array;
    struct lines lines; /* unless it is an array */
    size_t used;        /* of `window`, in an array */
    uint64_t line;      /* where `used` is */
    bool needs_comma;
    bool has_ended;
};

struct entry {
    uint64_t line;
    struct text text;  /* on one line, but not yet known to be JSON */
    const char *fault; /* instead of `text` */
};

/* Complains if the input cannot be read, or is another kind of file. Close it in either case. */
bool entries_open(struct entries *entries, const char *path);
void entries_close(struct entries *entries);

/* The entry lasts until the next call. At the end, see `input.has_failed`. */
bool entries_next(struct entries *entries, struct entry *entry);
