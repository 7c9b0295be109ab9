/* Makes a transaction of each batch. For one thread at a time. */
#pragma once

#include "daemon/store/sqlite/apply.h"
#include "daemon/store/sqlite/database.h"
#include "daemon/store/sqlite/spill.h"
#include "daemon/store/sqlite/upkeep.h"

enum commit_outcome {
    COMMIT_SAVED,
    COMMIT_FULL,
    COMMIT_FAILED,
};

struct committer {
    struct database *database; /* NULL until it is prepared */
    sqlite3_stmt *begin;
    sqlite3_stmt *commit;
    struct spill spill; /* holds the start of the next batch */
    struct removals removals;
    struct upkeep upkeep;
    size_t removed_ahead; /* how many of the batch's separable removals are saved already */
    int64_t batch_bytes;  /* of the latest commit */
    struct applier applier;
};

/* False with the error left in the database. Call commit_finalize either way. */
bool commit_prepare(struct committer *committer, struct database *database);
void commit_finalize(struct committer *committer);

/* The back end's `expect`. It begins the transaction early, since taking the locks is a good part
 * of a small commit's work. */
void commit_expect(struct committer *committer, bool is_expected);

/* The back end's `commit`. */
enum commit_outcome commit_batch(struct committer *committer, const struct buffer *batch,
                                 bool is_in_doubt, struct cause *cause);
