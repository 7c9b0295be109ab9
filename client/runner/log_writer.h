/* The process that writes the runner's log, so that only it waits for a slow reader. It is sent
 * whole lines, and writes each to the journal, or else to standard output or error. */
#pragma once

#include "client/common/format.h"
#include "proto/text.h"

/* Where journald too breaks a line. */
#define LOG_LONGEST_LINE (48 * KIB)

/* Starts each packet, and is followed by lines, of LOG_LONGEST_LINE bytes in all at most. */
struct log_header {
    bool is_output; /* of a command, rather than the runner's own words */
    int priority;
    struct phrase name;
};

/* Serves until every writer of `socket` has closed it. `remarks` is a pipe of plain lines. */
_Noreturn void log_writer_serve(int socket, int remarks);
