/* A queue has jobs that are ready, in lanes, and workers that have room. When it has both, and
 * neither its pause nor its limits hold it, it lists itself in its namespace, and a later step
 * pairs them. It exists while it has a worker, a setting or a pause, or a timer names it.
 *
 * Its rate is a token bucket, kept as the one time at which the bucket will be full again. With 2 a
 * second and a burst of 3, each attempt moves that time on by 0.5 s, and one may begin whenever it
 * is at most 1 s away. */
#pragma once

#include "daemon/core/state/space.h"
#include "daemon/core/state/stopwatch.h"

enum job_state {
    JOB_NONE,   /* the timer has no job just now */
    JOB_PARKED, /* its timer is stopped, or an earlier timer's job still has the name */
    JOB_READY,
    JOB_BACKOFF,
    JOB_ASSIGNED,
    JOB_FAILED, /* given up, and the timer has no occurrence left */
    JOB_STATE_COUNT,
};

/* Why a ready job is not handed out. */
enum hold {
    HOLD_NONE,
    HOLD_PAUSED,
    HOLD_CONCURRENCY,
    HOLD_RATE,
    HOLD_KEY,
};

/* The protocol's words for those, in order and ending in NULL. */
extern const char *const hold_words[];

/* Each is 0 if it is not set. */
struct queue_settings {
    uint64_t concurrency;
    uint64_t rate;
    nanos per;
    uint64_t burst;
    uint64_t key_concurrency;
};

/* All that is durable of a queue. */
struct flow {
    struct queue_settings settings;
    struct stopwatch pause; /* on monotonic */
    /* The boottime at which a pause ends by itself, or 0. The store's record of a queue that is not
     * paused has its `held_until` here. */
    nanos resumes_at;
    nanos full_at; /* the boottime at which its bucket is full */
};

/* Since the daemon started, or the queue came to exist. */
struct queue_counts {
    uint64_t succeeded;
    uint64_t attempts_failed;
    uint64_t given_up;
    uint64_t skipped;
    nanos wait_sum;
    nanos run_sum;
};

struct queue {
    struct table_link link;
    bool is_kept;    /* it has a setting or a pause, which pins it */
    bool is_stored;  /* the store has been given a row for it */
    bool has_graces; /* a durable job has waited in it with `missed: skip` */
    struct space *space;
    struct flow flow;
    uint64_t holds; /* its full keys, and one more while it is held itself */
    /* With has_graces: the boottime at which the last of those ended, or NEVER while one lasts. A
     * hold puts off the graces of too many jobs to save them all, so this is saved instead. */
    nanos held_until;
    struct stopwatch held;     /* on boottime: by its pause or its own limits */
    struct heap_node deadline; /* in the space's queue_deadlines, while it is kept */
    struct table keys;
    struct table roads;
    struct table lanes;
    struct road *unlabelled; /* or NULL */
    struct list busy_keys;   /* those with an assigned job */
    uint64_t open_lanes;     /* those with a job that its key allows */
    uint64_t turns;
    uint64_t jobs_in[JOB_STATE_COUNT];
    struct queue_counts counts;
    uint64_t failing;      /* timers whose last run failed */
    uint32_t workers;      /* those that are taking */
    uint32_t responsive;   /* those of them that are not silent */
    uint32_t pins;         /* policies, and all workers, some of which only finish what they have */
    struct list line;      /* workers with room, the next to be served first */
    struct list unmatched; /* workers that can reach none of its ready jobs */
    struct list attention; /* in the space's ready_queues */
    struct list unsaved;   /* in the core's list */
    char name[];
};

static inline struct text queue_name(const struct queue *queue)
{
    return (struct text){queue->name, queue->link.length};
}

/* One that is only waiting to be saved as gone is still in the table. */
static inline bool queue_exists(const struct queue *queue)
{
    return queue->pins > (list_is_empty(&queue->unsaved) ? 0U : 1U);
}

static inline bool queue_is_paused(const struct queue *queue)
{
    return queue->flow.pause.is_running;
}

/* Jobs that no worker has, whether or not they could be assigned now. */
static inline uint64_t queue_waiting(const struct queue *queue)
{
    return queue->jobs_in[JOB_PARKED] + queue->jobs_in[JOB_READY] + queue->jobs_in[JOB_BACKOFF];
}

/* Its settings, with the defaults of those that apply. */
struct queue_settings queue_settings_in_force(const struct queue *queue);

/* What holds all of its jobs just now. */
enum hold queue_hold(const struct queue *queue);

/* Monotonic, less the time for which it was paused. */
nanos queue_unpaused_time(const struct queue *queue);

/* Boottime, less the time for which it was held. */
nanos queue_free_time(const struct queue *queue);

/* Finds or makes the queue, and pins it. */
struct queue *queue_pin(struct space *space, struct text name, struct fault *fault);
void queue_unpin(struct queue *queue);
void queue_destroy(void *object);

static inline bool queue_can_assign(const struct queue *queue)
{
    return queue->open_lanes > 0 && !list_is_empty(&queue->line) && !queue->held.is_running;
}

/* Call after any change that may let it assign a job, or stop it from doing so. */
void queue_reconsider(struct queue *queue);

/* Starts or stops `held`, or a key's `full`. */
void queue_set_hold(struct queue *queue, struct stopwatch *hold, bool holds, nanos now);

/* Call when a durable job waits in it with a grace. */
void queue_note_grace(struct queue *queue);

/* For a start: the latest that a hold which was saved as `until` can have ended. */
nanos queue_end_of_saved_hold(const struct queue *queue, nanos until);

/* For a queue with a rate, when an attempt begins. */
void queue_take_token(struct queue *queue);

/* The tokens that it lacks stay lacking under a new rate. */
void queue_change_settings(struct queue *queue, const struct queue_settings *settings);

/* Call after a change to its `flow`, while holding a pin. */
void queue_follow_flow(struct queue *queue);
