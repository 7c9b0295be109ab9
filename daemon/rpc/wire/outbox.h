/* A connection's output, in order. A reply that relies on a commit is held until that is on disk,
 * and all that follows it waits behind. Starts zeroed. */
#pragma once

#include <stdint.h>

#include "daemon/rpc/wire/spool.h"

struct outbox {
    struct spool ready;     /* bytes that may be written */
    struct spool held;      /* messages, each after a header */
    struct spool batch;     /* the same, for the replies of a batch that has not ended */
    struct spool postponed; /* the same, for notifications that must follow a replay */
    uint64_t batch_ticket;
    uint64_t last_ticket; /* the greatest that anything has waited for */
    size_t reply_bytes;   /* at least as many as are unwritten */
    size_t behind_reply;  /* bytes added since the last reply */
};

struct reply {
    struct text text; /* a JSON object, and for one not in a batch its newline */
    uint64_t ticket;  /* of the commit that it waits for, or 0 */
    /* If not 0, it becomes `not_saved` should the commit fail, keeping this much of its start. */
    size_t head_length;
};

/* All of these are false if out of memory. */
bool outbox_add_notification(struct outbox *outbox, struct text line, uint64_t ticket);
bool outbox_add_reply(struct outbox *outbox, const struct reply *reply);
bool outbox_add_to_batch(struct outbox *outbox, const struct reply *reply);
bool outbox_end_batch(struct outbox *outbox);
bool outbox_postpone(struct outbox *outbox, struct text line, uint64_t ticket);

void outbox_add_postponed(struct outbox *outbox);

/* Makes ready, up to about a socket's worth, what no longer has to wait. While `failure` is not
 * NULL nothing waits. */
bool outbox_release(struct outbox *outbox, uint64_t saved_ticket, const char *failure);

/* The ticket that the first held message waits for. There must be one. */
uint64_t outbox_first_ticket(const struct outbox *outbox);

void outbox_written(struct outbox *outbox, size_t length);
void outbox_clear(struct outbox *outbox);

/* Bytes that a reader could drain, now or after a commit. */
static inline size_t outbox_backlog(const struct outbox *outbox)
{
    return outbox->ready.length + outbox->held.length;
}
