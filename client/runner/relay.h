/* Reads commands' output into their transcripts, and passes it on: to the runner's log, or else as
 * it is to timerctl's own. There a reader that stalls holds the command up, but never the worker,
 * which has leases to keep alive. */
#pragma once

#include <poll.h>

#include "client/runner/log_writer.h"
#include "client/runner/transcript.h"
#include "proto/nanos.h"

/* Starts zeroed. A relay lasts until its pipe closes, which a process that a command leaves in the
 * background can put off. */
struct relays {
    struct relay *items;
    size_t count;
    size_t turn; /* who is read first, so that one command cannot keep the log to itself */
    bool reader_has_gone;
};

/* Opens a command's standard output and error. With a `source` they are one pipe, which keeps them
 * in order, and go to the log. The caller closes `write_ends`. False, with errno set, on failure.
 */
bool relays_open(struct relays *relays, struct transcript *transcript,
                 const struct log_source *source, int write_ends[static 2]);

/* For when the command has exited. True once the transcript has all that it wrote, and is let go;
 * until then, call it again after each relays_move(). */
bool relays_detach(struct relays *relays, struct transcript *transcript);

/* Fills `watched` with one entry for each relay. After the poll, relays_move() reads it. Lowers
 * `*wake` as it needs. */
void relays_watch(const struct relays *relays, struct pollfd *watched, nanos *wake);
void relays_move(struct relays *relays, const struct pollfd *watched);

/* If at least `least` pipes have outlasted their runs, gives them to a process of their own. */
void relays_shed(struct relays *relays, size_t least);

/* Waits until what has been read is written. */
void relays_close(struct relays *relays);
