/* The thread that commits batches, one at a time, and retries each until it is saved or the back
 * end is lost. */
#pragma once

#include <pthread.h>

#include "daemon/store/backend.h"

enum writer_task {
    WRITER_COMMIT,
    WRITER_SET_ASIDE, /* tried only once */
};

struct writer_news {
    bool is_busy;    /* with a batch */
    bool has_failed; /* at its latest try */
    bool is_full;    /* and for want of room */
    struct cause cause;
};

struct writer {
    /* This belongs to the thread until it stops. */
    struct backend *backend;
    /* This belongs to the thread while it is busy, and comes back empty if it was dealt with. */
    struct buffer batch;

    int descriptor; /* readable when there is news */
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct writer_news news;
    enum writer_task task;
    unsigned submitted;      /* counts batches */
    atomic_uint hinted;      /* the same, for the thread to watch without the mutex */
    unsigned taken;          /* the thread's own, like the next */
    unsigned missed_batches; /* in a row, that it was not awake for */
    bool is_resting;         /* between two tries */
    bool is_in_doubt;        /* the thread's own: the latest commit failed */
    bool is_last_chance;     /* a failed batch is tried at once, and then given up */
    bool must_stop;
    bool has_stopped;
};

/* The back end must be ready for commits. False, with errno set, on failure. */
bool writer_start(struct writer *writer);

/* Gives it `batch`. It must not be busy. */
void writer_submit(struct writer *writer, enum writer_task task);

/* Takes back a batch whose commit has failed, to add to it. False unless it is between tries. */
bool writer_take_back(struct writer *writer);

/* Also clears the descriptor. */
struct writer_news writer_take_news(struct writer *writer);

unsigned writer_progress(struct writer *writer);

/* For stopping: waits until it is not busy, and gives up on a batch that fails once more or hangs.
 * True if the batch, if any, was saved. Otherwise nothing more may be submitted. */
bool writer_flush(struct writer *writer);

/* Closes the back end and ends the thread. False if that hangs: the thread then keeps the writer,
 * which must never be freed. */
bool writer_stop(struct writer *writer);
