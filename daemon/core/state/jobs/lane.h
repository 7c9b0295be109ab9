/* The order in which a queue hands out its jobs.
 *
 * Ready jobs with one `key` and one `runs_on` wait in a lane, by priority and then by age. The
 * lanes with one `runs_on` make a road, which is a heap of those that have a job and whose key is
 * below its limit. They go by the priority of their first job, and then by turn. So a held key
 * costs nothing, and a worker looks at one lane for each of its labels. Jobs with no key, or no
 * `runs_on`, share one that has no name.
 *
 * The first of those lanes says whose turn it is. The worker gets the oldest job that this key has
 * on any of its roads, and all the key's lanes on those roads go to the back. Its other lanes stay,
 * or a key that one host keeps serving would never reach the front on another. */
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
    uint32_t workers;    /* that have its label, and are taking */
    uint32_t responsive; /* those of them that are not silent */
};

/* The roads that a worker may take from just now. */
struct reach {
    struct road *roads[LIMIT_LABELS + 2]; /* with its host's, and the one that has no name */
    size_t count;
};

struct lane {
    struct table_link link; /* in its queue's lanes, by the next two */
    struct key *key;
    struct road *road;
    struct queue *queue;
    struct list with_key;
    struct heap jobs;
    struct heap_node node; /* in its road; its rank is its turn */
    uint32_t pins;         /* policies and assigned jobs */
    uint32_t warmth;       /* how much of its first job has been fetched: see prefetch.h */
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

/* For a ready job that has just been put in again: gives back the turn that its key had. */
void lane_keep_turn(struct lane *lane, uint64_t turn);

/* A job becomes assigned, which ends the lane's turn, or ceases to be. */
void lane_lend(struct lane *lane, struct job *job);
void lane_take_back(struct lane *lane, const struct job *job);

/* Call after a change to `key_concurrency`. */
void lane_review_keys(struct queue *queue);

/* The lane whose first job is next, or NULL. */
struct lane *lane_next(const struct reach *reach);

/* Sends the key's other lanes to the back too, after this one was served. */
void lane_share_turn(const struct lane *lane, const struct reach *reach);

static inline enum hold lane_hold(const struct lane *lane)
{
    const enum hold hold = queue_hold(lane->queue);
    return hold == HOLD_NONE && lane->key->full.is_running ? HOLD_KEY : hold;
}

/* Whether an attempt that it lends counts toward `concurrency` or `key_concurrency`. */
static inline bool lane_is_limited(const struct lane *lane)
{
    return lane->queue->flow.settings.concurrency > 0 ||
           (lane->key->label.name && queue_settings_in_force(lane->queue).key_concurrency > 0);
}

/* A clock that stands still while the lane's jobs are held. A job's grace goes by it. */
static inline nanos lane_free_time(const struct lane *lane)
{
    return stopwatch_time_outside(&lane->key->full, queue_free_time(lane->queue));
}
