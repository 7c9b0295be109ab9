/* Splits a byte stream into lines. Drops blank lines, the CR of a CRLF and a byte order mark at
 * the start of a line; discards a line over the limit without buffering it. */
#pragma once

#include <stdint.h>

#include "proto/buffer.h"

/* Start with {.limit = ...}: the most bytes in a line, its ending aside. */
struct lines {
    size_t limit;
    size_t tail_bytes; /* if not 0, about how much LINE_TAIL gives. At most `limit` */
    uint64_t number;   /* of the line last returned, from 1, blank ones counted */
    struct buffer buffer;
    size_t start;    /* of the first line not yet returned */
    size_t searched; /* no newline lies between `start` and here */
    bool discarding;
    bool ended;
};

enum line_status {
    LINE_READY,
    LINE_TOO_LONG, /* said once for each such line, as soon as it is known, with its start */
    LINE_TAIL,     /* the end of such a line, unless it had come by then */
    LINE_NONE,     /* more input is needed, or there is none left */
};

/* Where to put up to `size` bytes of input; NULL if out of memory. Invalidates returned lines. */
char *lines_room(struct lines *lines, size_t size);
void lines_add(struct lines *lines, size_t size);

/* Marks the end of input, after which a last line needs no newline. */
void lines_end(struct lines *lines);

enum line_status lines_next(struct lines *lines, struct text *line);

/* Bytes of input that have not been returned yet. */
size_t lines_pending(const struct lines *lines);

/* Gives back the memory that pending input does not need. Invalidates returned lines. */
void lines_trim(struct lines *lines);

void lines_free(struct lines *lines);
