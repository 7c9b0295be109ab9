#include "daemon/rpc/wire/spool.h"

#include <stdlib.h>

#include "proto/protocol.h"

/* Small at first, as thousands of connections may each have one line waiting. */
#define FIRST_CHUNK_BYTES (KIB - sizeof(struct chunk))
#define CHUNK_BYTES (32 * KIB)

static void link_chunks(struct spool *spool, struct chunk *first, struct chunk *last)
{
    if (spool->first)
        spool->last->next = first;
    else
        spool->first = first;
    spool->last = last;
}

char *spool_extend(struct spool *spool, size_t length)
{
    if (!spool->first || spool->last->capacity - spool->last->end < length) {
        const size_t usual = spool->first ? CHUNK_BYTES : FIRST_CHUNK_BYTES;
        /* A large piece gets a chunk of its own size, or half of each chunk could go unused. */
        const size_t capacity = length > usual / 4 ? length : usual;
        struct chunk *chunk = malloc(sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        *chunk = (struct chunk){.capacity = capacity};
        link_chunks(spool, chunk, chunk);
    }
    char *room = spool->last->bytes + spool->last->end;
    spool->last->end += length;
    spool->length += length;
    return room;
}

bool spool_add(struct spool *spool, struct text text)
{
    char *room = spool_extend(spool, text.length);
    if (room)
        memcpy(room, text.bytes, text.length);
    return room != NULL;
}

void spool_splice(struct spool *spool, struct spool *from)
{
    if (from->first)
        link_chunks(spool, from->first, from->last);
    spool->length += from->length;
    *from = (struct spool){0};
}

void spool_consume(struct spool *spool, size_t length)
{
    spool->length -= length;
    while (spool->first && length >= spool->first->end - spool->first->start) {
        struct chunk *chunk = spool->first;
        length -= chunk->end - chunk->start;
        spool->first = chunk->next;
        free(chunk);
    }
    if (spool->first)
        spool->first->start += length;
}

int spool_gather(const struct spool *spool, struct iovec *vectors, int count)
{
    int used = 0;
    for (struct chunk *chunk = spool->first; chunk && used < count; chunk = chunk->next)
        vectors[used++] = (struct iovec){chunk->bytes + chunk->start, chunk->end - chunk->start};
    return used;
}
