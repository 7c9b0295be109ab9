/* Reads a timer's skips, the newest first, as far as its `history` goes. That includes those which
 * are certain but not yet recorded: the dates that its pause has dropped, and those in its
 * backlog. */
#pragma once

#include "daemon/core/state/timer.h"

/* It is void after any change to the timer. */
struct skip_reader {
    const struct timer *timer;
    struct skip passed; /* in the present pause, until it has been read */
    uint32_t owed_left;
    uint32_t kept_left;
    uint64_t left;
};

struct skip_reader skip_reader_of(const struct timer *timer);

/* False after the last. */
bool skip_reader_next(struct skip_reader *reader, struct skip *skip);
