/* Requests that applications make in SQL, and how each comes to take effect exactly once.
 *
 * The active host reads committed requests in the order of their ids, and applies them in memory.
 * For each it writes a receipt, with the ticket of the commit that will hold its effect. That same
 * commit deletes the request's row. So after any crash, either the effect is saved and the row is
 * gone, or neither. There is no cursor to pass a row by, however late its transaction commits. */
#pragma once

#include <pthread.h>

#include "daemon/store/postgres/sql.h"
#include "proto/buffer.h"

#define MOST_REQUESTS 2000

enum request_column {
    REQUEST_ID,
    REQUEST_MADE, /* Unix time in nanoseconds */
    REQUEST_METHOD,
    REQUEST_PARAMS,
};

/* The oldest that wait, up to MOST_REQUESTS and about a mebibyte. NULL on failure. */
PGresult *requests_fetch(struct sql *sql);

/* The event loop adds to these, and the store's thread settles them. Starts zeroed but for the
 * mutex. All of one fetch must be settled before any of the next is added. */
struct receipts {
    pthread_mutex_t mutex;
    size_t count;
    size_t settled;
    struct receipt {
        int64_t id;
        uint64_t ticket;
        bool is_refused;
    } of[MOST_REQUESTS];
    struct fault refusals[MOST_REQUESTS]; /* apart, so that unused ones take no memory */
};

/* `refusal` is NULL for a request that took effect. */
void receipts_add(struct receipts *receipts, int64_t id, uint64_t ticket,
                  const struct fault *refusal);

/* Counts those that belong in the commit with that ticket, and writes them into two empty buffers
 * as `save` takes them. */
size_t receipts_list(struct receipts *receipts, uint64_t ticket, struct buffer *ids,
                     struct buffer *refusals);

/* After that commit. */
void receipts_settle(struct receipts *receipts, size_t due);
