/* A namespace's latest firings, for clients that were away. Most are never asked for, so they are
 * kept as data and encoded only in a replay. */
#pragma once

#include "daemon/rpc/wire/encode.h"
#include "daemon/rpc/wire/spool.h"

struct recent {
    struct quota *quota;
    struct spool entries;
    size_t count;
    size_t most_bytes;
    bool is_being_read; /* so nothing is forgotten */
    size_t bytes_when_opened;
    /* The latest serial and time that a forgotten firing may have had. */
    uint64_t forgotten_serial;
    nanos forgotten_time;
};

/* Passes the firings that there were when it was opened. */
struct recent_cursor {
    const struct chunk *chunk;
    size_t offset;
    size_t left;
};

/* `started` is the Unix time at which the daemon started. */
void recent_init(struct recent *recent, struct space *space, nanos started);
void recent_free(struct recent *recent);

/* A firing for which there is no memory counts as forgotten. */
void recent_add(struct recent *recent, const struct fired *fired);

/* But for any that a replay is reading just now. */
void recent_forget_all(struct recent *recent);

/* Only one cursor can be open at a time. */
struct recent_cursor recent_open(struct recent *recent);
void recent_close(struct recent *recent);

/* What has been added since the cursor was opened. */
static inline size_t recent_growth(const struct recent *recent)
{
    return recent->entries.length - recent->bytes_when_opened;
}

/* Moves on, by a bounded distance, to a firing after that serial whose name starts with `head`.
 * False if there was none so near. The cursor must have some left. */
bool recent_find(struct recent_cursor *cursor, uint64_t after_serial, struct text head,
                 struct fired *fired);
