/* A namespace: its timers, groups, clocks and queues, and the work that comes due among them. */
#pragma once

#include "daemon/core/state/event.h"
#include "daemon/core/state/quota.h"
#include "daemon/core/state/sweep.h"

enum space_kind {
    SPACE_USER,
    SPACE_GROUP,
};

struct space_key {
    enum space_kind kind;
    uint32_t id; /* a uid or a gid */
};

/* No call makes more events, or ends more timers, than this. An abort ends each job of a name. */
#define EVENTS_PER_CALL (3 * LIMIT_OVERLAP + 16)

struct space {
    struct table_link link;
    struct space_key key;
    struct core *core;
    void *context; /* the driver's */
    struct quota quota;

    struct table timers;
    struct table withdrawn; /* see withdrawn.h */
    struct table groups;
    struct group *recent_group; /* the last that was looked up, or NULL */
    struct table clocks;        /* own clocks */
    struct table queues;
    struct table policies;
    struct policy *recent_policy; /* the last that was looked up, or NULL */
    size_t policies_with_history;
    struct table workers;
    struct table heads; /* the names that timers follow */
    struct table hosts;
    struct host *recent_host; /* the last that was looked up, or NULL */
    struct table assigned;    /* jobs, by number */
    struct table slots;       /* likewise: see slot.h */
    struct clock *kernel_clocks[KERNEL_CLOCK_COUNT];

    struct heap scaled_clocks; /* by the boottime of their next firing */
    struct heap retained;      /* done timers, by the boottime at which they go */
    struct heap job_deadlines; /* leases and backoffs, on core_job_time */
    struct heap watches;       /* on boottime, as is the next */
    struct heap queue_deadlines;
    struct list telling;      /* heads that have followers yet to tell */
    struct list unreleased;   /* followers that have been told, but are not yet due in their heap */
    struct list open_jobs;    /* all whose timer is waiting */
    struct list ready_queues; /* those that may have both a job and a free worker */
    struct list owners;
    struct list departed; /* closed owners that still own something */
    struct sweep redating;
    bool has_lost_pauses; /* while loading: some timers were stopped by a pause that is gone */
    uint32_t next_duty;
    uint32_t last_assigned_hash; /* see prefetch.h */
    struct heap_node wakes[KERNEL_CLOCK_COUNT];
    struct heap waking[KERNEL_CLOCK_COUNT];      /* running timers that wake the machine */
    struct heap_node alarms[KERNEL_CLOCK_COUNT]; /* in the core's `waking` */
    nanos quiet_until; /* the boottime before which it does not wake the machine again */

    uint64_t last_id;
    uint64_t ids_left; /* in its block */
    uint64_t serial;   /* of the latest firing */
    uint64_t last_job_number;

    uint64_t latest_ticket;  /* saves all that is unsaved here */
    uint64_t removal_ticket; /* saves the latest removal of something durable */
    uint64_t slot_ticket;    /* saves the latest slot */
    /* Rises to the ticket that a call's outcome relies on. The driver zeroes it before a call. */
    uint64_t awaited_ticket;
    /* How long ago the call in progress was made, if it has waited elsewhere. `after` counts from
     * then. The driver sets it, and zeroes it afterwards. */
    nanos request_age;

    /* The account that the namespace belongs to, and whether its uid now names another. The core
     * only keeps these. */
    char account[LIMIT_NAME_BYTES + 1];
    bool is_held;
    struct list unsaved; /* in the core's list, for those two */

    struct event events[EVENTS_PER_CALL];
    uint32_t event_count;
    struct timer *ended[EVENTS_PER_CALL]; /* kept until the events that name them are cleared */
    uint32_t ended_count;
};

bool space_is_unused(const struct space *space);

struct event *space_emit(struct space *space, enum event_kind kind, const struct timer *timer);
uint64_t space_take_id(struct space *space);
uint64_t space_draw_random(struct space *space);

/* Advances `serial` or `last_job_number`. */
uint64_t space_count_up(struct space *space, uint64_t *counter);

static inline void space_await(struct space *space, uint64_t ticket)
{
    if (ticket > space->awaited_ticket)
        space->awaited_ticket = ticket;
}

/* For an outcome that rests on something being absent, which a crash could undo. The first covers
 * the latest removal, and the second every change. */
void space_await_removals(struct space *space);
void space_await_changes(struct space *space);
