/* The process that writes the runner's log, so that only it waits for a slow reader. It puts each
 * stream's bytes together into lines, for the journal or else for standard output. */
#pragma once

#include <stdint.h>

#include "client/common/format.h"
#include "proto/text.h"

#define SCRIBE_TEXT_BYTES (16 * KIB)

enum scribe_kind {
    SCRIBE_OUTPUT,
    SCRIBE_BREAK, /* ends the stream's last line */
    SCRIBE_NOTE,  /* one line of the runner's own */
};

/* Starts each packet, and is followed by its text. */
struct scribe_header {
    enum scribe_kind kind;
    int priority;
    uint32_t stream;
    int64_t lost; /* bytes of this stream that were dropped before this packet */
    struct phrase name;
};

/* Serves until every writer of `socket` has closed it. `remarks` is a pipe of plain lines. */
_Noreturn void scribe_serve(int socket, int remarks);
