/* Durable state as plain data: what the core hands to the store, and takes back at a start.
 * All text and pointers are borrowed. Deadlines are in each clock's own time: see timeline.h. */
#pragma once

#include "daemon/core/job.h"

struct unsaved;

/* How far a timer has come. The fields mean what those of struct timer and struct details do. */
struct progress {
    nanos due;
    nanos span;
    nanos lag;
    uint64_t seq;
    uint64_t skipped;
    uint64_t jitter_seed;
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
    nanos started;   /* if assigned */
    nanos deadline;  /* if in backoff */
    struct firing firing;
    struct last_run last_run;
};

struct timer_record {
    uint64_t id; /* unique among all namespaces */
    /* A one-shot with default terms, no payload, zone or queue, and `lag`, `seq`, `skipped` and
     * `jitter_seed` at 0: most are. Ignored when restoring. */
    bool is_plain;
    bool is_new;            /* no earlier record had this id. Ignored when restoring */
    struct timer_spec spec; /* names its clock; its lifetime is durable */
    struct progress progress;
    struct job_record job; /* if the spec has a queue */
};

struct clock_record {
    struct clock_spec spec;
    struct clock_position position;
};

enum record_kind {
    RECORD_TIMER,
    RECORD_TIMER_GONE, /* only `timer.id` and `timer.is_new` are set; if new, there is no row */
    RECORD_GROUP_PAUSED,
    RECORD_GROUP_RESUMED,
    RECORD_CLOCK,
    RECORD_CLOCK_GONE,
};

struct record {
    enum record_kind kind;
    struct space_key space;
    union {
        struct timer_record timer;
        struct clock_record clock;
        struct text group;
    };
};

void record_of_timer(const struct timer *timer, struct timer_record *record);

/* Takes the next record, whose text lasts until the next call into the core. False if none. */
bool record_take(struct unsaved *unsaved, struct record *record);
