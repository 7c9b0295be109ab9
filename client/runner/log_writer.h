/* The process that writes the runner's log, so that only it waits for a slow reader. It is sent
 * whole lines, and writes each to the journal, or else to standard output or error. */
#pragma once

#include <systemd/sd-id128.h>

#include "client/common/format.h"
#include "proto/text.h"

/* Where journald too breaks a line. */
#define LOG_LONGEST_LINE (48 * KIB)

/* Whom an entry is about. In the journal these are fields, by which one run's entries are found. */
struct log_source {
    struct phrase name; /* empty for the runner itself */
    sd_id128_t run;     /* random; null unless it is the run of a timer's command */
    int64_t id;
    int64_t seq;
    int64_t attempt;
    int64_t lines; /* for LOG_ENTRY_END: how many the command printed, so that a loss shows */
};

enum log_entry {
    LOG_ENTRY_START,
    LOG_ENTRY_OUTPUT,
    LOG_ENTRY_NOTE,
    LOG_ENTRY_END,
};

/* Starts each packet, and is followed by lines, of LOG_LONGEST_LINE bytes in all at most. */
struct log_header {
    enum log_entry entry;
    int priority;
    struct log_source source;
};

/* Serves until every writer of `socket` has closed it. `remarks` is a pipe of plain lines. */
_Noreturn void log_writer_serve(int socket, int remarks);
