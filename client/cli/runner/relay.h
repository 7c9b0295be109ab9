/* Passes commands' output through to timerctl's own and keeps its end. A reader that stalls holds
 * the command up, never the worker, which has leases to keep alive. */
#pragma once

#include <poll.h>

#include "proto/buffer.h"

/* Starts zeroed. A relay lasts until its pipe closes, which a process that a command leaves in the
 * background can put off. */
struct relays {
    struct relay *items;
    size_t count;
    bool reader_has_gone;
};

/* Opens a command's standard output and error, whose last bytes gather in `tail`. The caller closes
 * `write_ends`. False, with errno set, on failure. */
bool relays_open(struct relays *relays, struct buffer *tail, int write_ends[static 2]);

/* For when the command has exited: completes `tail`, and lets go of it. */
void relays_detach(struct relays *relays, const struct buffer *tail);

/* Fills `count` entries for poll(); relays_move() then acts on them. */
void relays_watch(const struct relays *relays, struct pollfd *watched);
void relays_move(struct relays *relays, const struct pollfd *watched);

/* Writes out what has been read, however long that takes, and frees everything. */
void relays_close(struct relays *relays);

/* Adds `output` to a result: as much of the end of `tail` as the protocol has room for. */
void put_output(struct buffer *result, struct text tail);
