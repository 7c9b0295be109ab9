/* A namespace's latest firings, as the lines that were sent, for clients that were away. */
#pragma once

#include "daemon/core/space.h"
#include "daemon/rpc/wire/spool.h"

struct history {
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
struct history_cursor {
    const struct chunk *chunk;
    size_t offset;
};

/* `started` is the Unix time at which this run of the daemon began. */
void history_init(struct history *history, struct space *space, nanos started);
void history_free(struct history *history);

/* A firing whose line is absent, for want of memory, counts as forgotten. */
void history_add(struct history *history, const struct remembered *firing);

struct history_cursor history_start(const struct history *history);
bool history_next(struct history_cursor *cursor, struct remembered *firing);
