/* A namespace's latest firings, as the lines that were sent, for clients that were away. */
#pragma once

#include "daemon/core/space.h"
#include "daemon/rpc/wire/spool.h"

struct recent {
    struct quota *quota;
    struct spool entries;
    size_t count;
    size_t line_bytes;
    size_t most_bytes;
    /* The latest serial and time that a forgotten firing may have had. */
    uint64_t forgotten_serial;
    nanos forgotten_time;
};

struct remembered {
    uint64_t serial;
    nanos time;
    struct text name;
    struct text line;
};

/* Void once anything is added. */
struct recent_cursor {
    const struct chunk *chunk;
    size_t offset;
};

/* `started` is the Unix time at which the daemon started. */
void recent_init(struct recent *recent, struct space *space, nanos started);
void recent_free(struct recent *recent);

/* A firing whose line is absent, for want of memory, counts as forgotten. */
void recent_add(struct recent *recent, const struct remembered *firing);

struct recent_cursor recent_start(const struct recent *recent);
bool recent_next(struct recent_cursor *cursor, struct remembered *firing);
