/* Durable state as plain data: what the core hands to the store, and takes back at a start.
 * All text and pointers are borrowed. Deadlines are in each clock's own time: see timeline.h. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct unsaved;

/* How far a timer has come. The fields mean what those of struct timer and struct details do. */
struct progress {
    nanos due;
    nanos span;
    nanos lag;
    uint64_t seq;
    uint64_t skipped;
    uint64_t jitter_seed;
    uint64_t boot;       /* for START_BOOT: a digest of the boot that `due` is for. Otherwise 0 */
    nanos waiting_since; /* with `max_wait`, on its clock. Otherwise 0 */
    uint64_t
        origin; /* for one that was made as an overlap, the id that clients know. Otherwise 0 */
    struct alerts alerts;
    const struct owed *backlog; /* the first to go first */
    uint32_t backlog_count;
    bool is_overlap; /* and so withdrawn too */
    bool group_paused;
    bool begun;
    bool exhausted;
    bool shifted;
    bool undated;
    bool done;
    bool withdrawn;
};

struct job_record {
    enum job_state state; /* never JOB_PARKED, which is worked out again */
    uint64_t attempt;
    uint64_t number; /* if assigned */
    nanos started;   /* the Unix time at which it entered its state */
    nanos deadline;  /* if in backoff */
    struct firing firing;
    bool aborted;   /* if assigned: it ends as aborted, whatever its worker says */
    bool has_begun; /* this and the next two as in struct job */
    bool awaits_touch;
    bool is_confirmed;
    /* If it is assigned, and an edit has changed its timer's key since: the key that it holds, or
     * NO_LABEL for none. Otherwise absent. */
    struct text held_key;
    const char *host; /* if assigned, or NULL */
    /* If it is open: the monotonic time at which it opened, put off by pauses, or its age if its
     * timer is stopped. 0 is as if it had just opened. */
    nanos opened;
    nanos
        queue_paused; /* how long its queue had been paused in all, when `opened` was worked out */
    nanos start_by;   /* the boottime at which its grace ends unless it is held; or 0 */
    uint32_t ok_seconds; /* this and the next two as in struct history */
    bool is_unstarted;
    bool was_given_up;
    const struct skip *skips; /* the oldest first */
    uint32_t skip_count;
    uint64_t failures;
    nanos last_ok;       /* Unix time, or 0 for never */
    struct run last_run; /* those before it are run records */
};

struct timer_record {
    uint64_t id;   /* unique among all namespaces */
    bool has_heir; /* if gone: the removal must be saved together with the other changes */
    bool is_new;   /* no earlier record had this id. Ignored when restoring */
    /* What has changed since the last record with this id, besides `progress` and the rest of
     * `job`. The first four are true in a new one, and all are ignored when restoring. */
    bool spec_changed; /* other than `paused`. It may have lost its queue, and so its job */
    bool last_run_changed;
    bool skips_changed;
    bool backlog_changed;     /* other than by losing entries from its front */
    bool was_only_assigned;   /* so `progress` is as it was too */
    uint64_t runs_gone_below; /* its run records with a lower number are gone; 0 if no news */
    struct timer_spec spec;   /* names its clock; its lifetime is durable */
    struct progress progress;
    struct job_record job; /* if the spec has a queue */
};

/* Only in an export: an overlapping job that was killed, and whose worker had yet to answer. */
#define RUN_BEING_ABORTED 0

/* A run before a timer's last. It never changes, comes after a record of its timer, and goes when
 * that timer does. A timer that replaces another has the runs again, under its own id. */
struct run_record {
    uint64_t timer_id;
    uint64_t number;  /* from 1, and greater for a later run; or RUN_BEING_ABORTED */
    struct text name; /* the timer's, by which it is found when restoring */
    struct run run;
};

struct clock_record {
    struct clock_spec spec;
    struct clock_position position;
};

struct queue_record {
    struct text name;
    struct flow flow;
};

struct account_record {
    struct text name; /* absent if the namespace has none any more */
    bool is_held;
};

enum record_kind {
    RECORD_TIMER,
    RECORD_TIMER_GONE, /* only `timer.id` and `timer.is_new` are set; if new, there is no row */
    RECORD_GROUP_PAUSED,
    RECORD_GROUP_RESUMED,
    RECORD_CLOCK,
    RECORD_CLOCK_GONE,
    RECORD_RUN,
    RECORD_QUEUE,
    RECORD_QUEUE_GONE,
    RECORD_ACCOUNT,
};

struct record {
    enum record_kind kind;
    struct space_key space;
    union {
        struct timer_record timer;
        struct run_record run;
        struct clock_record clock;
        struct queue_record queue;
        struct account_record account;
        struct text group;
    };
};

void record_of_timer(const struct timer *timer, struct timer_record *record);

void record_of_clock(const struct clock *clock, struct clock_record *record);

/* False if there is nothing to keep of it. */
bool record_of_queue(const struct queue *queue, struct queue_record *record);

/* The oldest run before the timer's last whose number is above `after`. False if there is none. */
bool record_of_run(const struct timer *timer, uint64_t after, struct run_record *record);

/* For a full disk: takes the next listed removal that may be saved alone, out of its turn. `cursor`
 * starts as NULL, and lasts until the next other call into the core. False if there is none. */
bool record_take_removal(struct unsaved *unsaved, struct timer **cursor, struct record *record);

/* Takes the next record, whose text lasts until the next call into the core. False if none. */
bool record_take(struct unsaved *unsaved, struct record *record);
