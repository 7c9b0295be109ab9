/* What the store asks of a database: to open, load, commit and close. Until the writer thread
 * starts these are called on the event loop's thread, and from then on only on the writer's. */
#pragma once

#include <stdatomic.h>

#include "daemon/store/batch.h"
#include "daemon/store/store.h"

/* How long the disk, or another program's lock, may keep a commit waiting. */
#define STORE_PATIENCE (5 * SECOND)

struct cause {
    char text[400];
};

/* The first member of one block from malloc. The store frees that some time after `close`, since it
 * watches `progress` meanwhile. */
struct backend {
    const struct backend_calls *calls;
    const char *name; /* for messages, as in "the store NAME" */
    bool is_new;
    bool is_lost; /* set by a commit that fails for good, as when fenced: it is not tried again */
    bool is_full; /* set by a commit that fails for want of room */
    uint64_t ticket; /* of the batch that `commit` is given; 0 for the one at the start */
    const atomic_uint *progress; /* changes while a commit is getting on; read by any thread */
};

struct backend_calls {
    /* Gives it in the current format, changing nothing stored before `accept`. NULL on failure. */
    struct backend *(*open)(const struct store_options *options, struct fault *fault);

    /* Loading reads several relations at once, each in the order of its key. `row` is
     * zeroed for a relation's first. `end_reading` follows, whether or not all were read. */
    bool (*read_row)(struct backend *backend, enum relation relation, struct row *row,
                     struct fault *fault);
    void (*end_reading)(struct backend *backend);
    /* Sets the fault, with advice on repairing this kind of database. */
    void (*blame_damage)(const struct backend *backend, const char *detail, struct fault *fault);
    /* What was loaded has proved sound, and commits may follow. */
    bool (*accept)(struct backend *backend, struct fault *fault);

    /* May be NULL. Keeps the start of a very large batch out of memory: the next commit applies the
     * pieces first, in order. If this is false, the piece stays in the batch. */
    bool (*set_aside)(struct backend *backend, const struct buffer *piece);
    /* True only once the whole batch is safe. `is_in_doubt` means that the commit before it was an
     * earlier daemon's, or failed; the batch is then the same, perhaps with removals added.
     * If there is no room, it may save just the changes that are `is_separable`, and is false. */
    bool (*commit)(struct backend *backend, const struct buffer *batch, bool is_in_doubt,
                   struct cause *cause);
    /* Upkeep after a commit, once the replies that waited for it have been let go. */
    void (*tidy)(struct backend *backend);
    /* May be NULL. Says that a commit is likely to come at once, or then that it has not come. */
    void (*expect)(struct backend *backend, bool is_expected);

    /* Without `is_sound`, what is stored must be left exactly as it is. */
    void (*close)(struct backend *backend, bool is_sound);
};
