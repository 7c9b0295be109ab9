/* Turns the changes of a batch into SQL statements, inside the caller's transaction. False means an
 * error, which is left in the connection. */
#pragma once

#include "daemon/store/batch.h"
#include "daemon/store/sqlite/removals.h"

#define ROWS_AT_ONCE 32
#define REMOVALS_AT_ONCE 32768

struct relation_statements {
    sqlite3_stmt *put;
    sqlite3_stmt *put_many; /* prepared when first needed */
    sqlite3_stmt *delete;
    const char *waiting[ROWS_AT_ONCE]; /* rows to be put together */
    int waiting_count;
};

/* What a transaction has done. */
struct tally {
    size_t timers_put;
    size_t rows_put; /* of timers, in any relation */
    size_t removed;
};

struct applier {
    sqlite3 *db;
    struct removals *removals;
    struct relation_statements of[RELATION_COUNT];
    sqlite3_stmt *trim;
    struct tally tally;
    const struct buffer *doomed;
    int64_t removed[REMOVALS_AT_ONCE];
};

/* Call apply_finalize either way. */
bool apply_prepare(struct applier *applier, struct removals *removals);
void apply_finalize(struct applier *applier);

/* Starts a transaction's tally. The rows of the timers whose ids are in `doomed` will be left out.
 * This sorts them, and they must outlast the transaction. */
void apply_begin(struct applier *applier, struct buffer *doomed);

/* Adds the ids of the timers that the batch removes to `ids`. */
void apply_list_removals(const struct buffer *batch, bool only_separable, struct buffer *ids);

bool apply_batch(struct applier *applier, const struct buffer *batch);
