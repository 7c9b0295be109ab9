/* Writes one page of a namespace's records, a step at a time. All clocks, group pauses and queues
 * come before the first timer, so that pages can be imported in their order. */
#pragma once

#include "daemon/core/state/space.h"
#include "proto/buffer.h"

enum export_stage {
    EXPORT_CLOCKS,
    EXPORT_GROUPS,
    EXPORT_QUEUES,
    EXPORT_NEEDS, /* with a pattern, instead of those three: what the matching timers need */
    EXPORT_TIMERS,
    EXPORT_ENDED,
};

struct export
{
    struct space *space;
    uint8_t pattern_length; /* 0 for everything */
    char pattern[LIMIT_NAME_BYTES];

    enum export_stage stage;
    struct table_cursor cursor;
    uint64_t next_run; /* above 0 while the timer at the cursor may have runs from this number */
    uint64_t last_run; /* and up to this. A later one was still its last run, in its own record */

    size_t count; /* on this page */
    size_t bytes;
    struct buffer needs; /* the clocks, groups and queues on this page */
    struct buffer backlog;
    struct buffer room;
};

/* `pattern` may be absent, and so is `cursor` for the first page. It holds no memory until the
 * first step. */
bool export_begin(struct export *export, struct space *space, struct text pattern,
                  struct text cursor, struct fault *fault);

/* Adds a few records to `out`, with commas between all. False once the page is complete. */
bool export_step(struct export *export, struct buffer *out);

/* Writes the next page's cursor as JSON, or null, and frees what the export holds. */
void export_end(struct export *export, struct buffer *out);
