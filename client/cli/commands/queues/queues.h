/* The daemon's queues, as of one listing, for telling which jobs have nobody to do them. */
#pragma once

#include "client/common/format.h"
#include "client/common/link.h"

struct queue {
    struct phrase name;
    int64_t waiting;
    int64_t assigned;
    int64_t failed;
    int64_t failing; /* `failed`, from a daemon that does not count these */
    int64_t workers;
    nanos oldest;
};

/* Starts zeroed. */
struct queues {
    struct queue *items; /* sorted by name */
    size_t count;
    size_t capacity;
};

/* Each replaces what `queues` held: with all pages of queue.list, or with one of its results. */
enum status queues_fetch(struct queues *queues, struct link *link);
void queues_read(struct queues *queues, struct text result);
void queues_free(struct queues *queues);

/* NULL if there is none. */
const struct queue *queues_find(const struct queues *queues, const char *name);

/* Whether a worker takes the jobs of the timer's queue. */
bool queues_serve(const struct queues *queues, struct text timer);

/* "runner" or "worker": who does the jobs of this queue. */
const char *queues_worker_word(const char *queue);

/* "no runner" for a command that is still to run, or "no worker" for any other job that is waiting,
 * if that is so; else "". */
struct phrase queues_describe_lack(const struct queues *queues, struct text timer);
