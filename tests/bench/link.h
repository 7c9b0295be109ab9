/* A connection that speaks in lines, and cheap ways to check them. Whatever goes wrong, a wrong
 * line included, fails the trial. */
#pragma once

#include "proto/lines.h"

struct link {
    int descriptor;
    struct lines input;
    struct buffer output; /* what link_flush will send */
    unsigned step;        /* lines read of a message that takes several */
    uint64_t last_id;     /* the latest that the server gave out here */
    uint64_t takes_left;  /* jobs that a worker has yet to ask for */
};

struct link *link_new(int descriptor);

/* Reads once, waiting if nothing has come. Invalidates earlier lines. */
void link_read(struct link *link);

/* The next line among those already read; false if there is none. */
bool link_next(struct link *link, struct text *line);

/* The next line, waiting for it. */
struct text link_await(struct link *link);

/* Sends all of `output`. */
void link_flush(struct link *link);

/* Sends `output`, then `request`, and gives the next line. */
struct text link_ask(struct link *link, const char *request);

_Noreturn void line_reject(struct text line, const char *expected);

/* Fails unless the line is exactly `expected`. */
void line_expect(struct text line, const char *expected);

/* What follows the first `marker`; absent if there is none. */
struct text line_find(struct text line, struct text marker);

/* The same, but the marker must be there. */
struct text line_after(struct text line, struct text marker);

/* The whole number that `text` must start with. */
uint64_t line_number(struct text text);

static inline bool line_starts(struct text line, struct text start)
{
    return line.length >= start.length && memcmp(line.bytes, start.bytes, start.length) == 0;
}

#define AFTER(line, literal) line_after(line, TEXT(literal))
#define NUMBER_AFTER(line, literal) line_number(AFTER(line, literal))
