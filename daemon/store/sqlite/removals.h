/* Deleting timers at random would rewrite a page for each. So a commit only appends their ids to
 * the relation `removals`, and they are *folded* in later: deleted in the order of their ids, many
 * to a page. Until then, readers must leave out the ids in the view `removed`.
 *
 * An id is never used again, so folding one twice does no harm. False means an error, which is left
 * in the connection. */
#pragma once

#include "daemon/record/relation.h"
#include "daemon/store/sqlite/sql.h"

/* The id `first + n` for each bit n of `mask`. All have the same quotient by 64. */
struct id_set {
    int64_t first;
    uint64_t mask;
};

struct removals {
    sqlite3 *db;
    sqlite3_stmt *append;
    sqlite3_stmt *delete[RELATION_COUNT];
    /* A fold goes through a sorted copy of the rows up to `last_row`. */
    struct id_set *sets; /* NULL between folds */
    size_t count;
    size_t done;
    int64_t last_row;
};

/* Call removals_finalize either way. */
bool removals_prepare(struct removals *removals, sqlite3 *db);
void removals_finalize(struct removals *removals);

/* For qsort and bsearch, on int64_t. */
int removals_compare_ids(const void *a, const void *b);

/* Inside a transaction: removes the timers with these ids, which are sorted. */
bool removals_add(struct removals *removals, const int64_t ids[], size_t count);

/* How many rows wait to be folded in. */
bool removals_count(const struct removals *removals, int64_t *rows);

/* Folds in up to `most` sets as one transaction. Some rows must be waiting. */
bool removals_fold_some(struct removals *removals, size_t most);

static inline bool removals_are_folding(const struct removals *removals)
{
    return removals->sets != NULL;
}

/* A fold takes no more rows than this, since it keeps them in memory. */
#define REMOVALS_IN_A_FOLD (1 << 18)
