/* The order in which a queue hands out its jobs.
 *
 * Ready jobs with one `key` and one `runs_on` wait in a lane, by priority and then by age. The
 * lanes with one `runs_on` make a road, which is a heap of those that have a job and whose key is
 * below its limit. They go by the priority of their first job, and then by turn. A lane goes to the
 * back when it is served. So a held key costs nothing, and a worker looks at one lane for each of
 * its labels. Jobs with no key, or no `runs_on`, share one that has no name. */
#pragma once

#include "daemon/core/state/jobs/queue.h"

struct job;

/* What one with no name is filed under. No name can be this. */
#define NO_LABEL TEXT("*")

/* What a key and a road begin with. Its name comes after the whole object. */
struct label {
    struct table_link link;
    uint32_t pins;
    const char *name; /* or NULL */
};

struct key {
    struct label label;
    struct list lanes;
    struct list busy;      /* in its queue's busy_keys */
    struct stopwatch full; /* on queue_free_time: while it is at its limit */
    struct job *holder;    /* the latest of its assigned jobs, or NULL once that has ended */
    uint64_t assigned;
};

struct road {
    struct label label;
    struct heap lanes;
    uint32_t workers; /* that have its label, and are taking */
};

struct lane {
    struct queue *queue;
    struct key *key;
    struct road *road;
    struct list with_key;
    struct heap jobs;
    struct heap_node node; /* in its road; its rank is its turn */
    uint32_t pins;         /* policies and assigned jobs */
};

static inline struct text label_name(const struct label *label)
{
    return (struct text){label->name, label->name ? label->link.length : 0};
}

/* Finds or makes it, and pins it. The queue must stay pinned for as long. */
struct lane *lane_pin(struct queue *queue, struct text key_name, struct text runs_on,
                      struct fault *fault);
void lane_unpin(struct lane *lane);
struct road *lane_pin_road(struct queue *queue, struct text label, struct fault *fault);
void lane_unpin_road(struct queue *queue, struct road *road);

/* Frees all of a queue's keys, roads and lanes, when its namespace goes. */
void lane_destroy_all(struct queue *queue);

/* A job becomes ready, or ceases to be. The caller then has the queue reconsider. */
void lane_add(struct lane *lane, struct heap_node *job, int8_t priority, uint64_t serial);
void lane_remove(struct lane *lane, struct heap_node *job);

/* A job becomes assigned, which ends the lane's turn, or ceases to be. */
void lane_lend(struct lane *lane, struct job *job);
void lane_take_back(struct lane *lane, const struct job *job);

/* Call after a change to `key_concurrency`. */
void lane_review_keys(struct queue *queue);

/* The lane that is next for a worker with these roads, or NULL. */
struct lane *lane_next(const struct queue *queue, struct road *const *roads, size_t count);

static inline enum hold lane_hold(const struct lane *lane)
{
    const enum hold hold = queue_hold(lane->queue);
    return hold == HOLD_NONE && lane->key->full.is_running ? HOLD_KEY : hold;
}

/* A clock that stands still while the lane's jobs are held. A job's grace goes by it. */
static inline nanos lane_free_time(const struct lane *lane)
{
    return stopwatch_time_outside(&lane->key->full, queue_free_time(lane->queue));
}
