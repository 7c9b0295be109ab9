/* A queue of bytes in chunks, so that neither growing nor draining ever moves what is queued.
 * What is added in one piece stays in one piece. Starts zeroed. */
#pragma once

#include <sys/uio.h>

#include "proto/text.h"

struct chunk {
    struct chunk *next;
    size_t start;
    size_t end;
    size_t capacity;
    char bytes[];
};

struct spool {
    struct chunk *first;
    struct chunk *last;
    size_t length;
};

/* Adds `length` bytes for the caller to fill; NULL if out of memory. */
char *spool_extend(struct spool *spool, size_t length);
bool spool_add(struct spool *spool, struct text text);

/* Moves all of `from` to the end, without copying. */
void spool_splice(struct spool *spool, struct spool *from);

void spool_consume(struct spool *spool, size_t length);

/* Describes the front for writev, and gives how many of the `count` vectors it used. */
int spool_gather(const struct spool *spool, struct iovec *vectors, int count);

/* The spool must not be empty. */
static inline const char *spool_front(const struct spool *spool)
{
    return spool->first->bytes + spool->first->start;
}

static inline void spool_clear(struct spool *spool)
{
    spool_consume(spool, spool->length);
}
