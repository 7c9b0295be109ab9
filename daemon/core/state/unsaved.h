/* What has changed since the store last took it.
 *
 * An object is listed once however often it changes, so the list is no longer than the state. The
 * store drains it with record_take, over as many loop passes as it likes, and calls unsaved_seal
 * the moment that it is empty. The records taken since the last seal, applied in order, are then
 * a consistent picture, and must be committed as one. Each such commit has a ticket. */
#pragma once

#include "daemon/core/state/timer.h"

struct head;

struct unsaved {
    struct timer *first_timer;
    struct timer *last_timer;
    bool first_is_taken; /* the first timer is listed only for runs that have yet to be taken */
    struct list groups;
    struct list clocks;
    struct list queues;
    struct list accounts;
    struct list slots;
    struct list heads; /* whose followers must all be told before the commit is sealed */
    size_t count;      /* of objects listed */
    uint64_t ticket;   /* of the commit that will save what is listed; from 1 */
    /* How many of each exist, since an anchor is worth saving only while there are some. */
    size_t durable_timers;
    size_t durable_clocks;
    uint64_t removals;    /* of durable timers, since the start */
    bool anchor_is_stale; /* the wall clock has been stepped since the last seal */
    char taken_name[LIMIT_NAME_BYTES];

    /* The store keeps these two up to date. */
    uint64_t saved_ticket;
    bool is_failing;
};

/* The list must be empty. Gives the ticket of all that was taken since the last seal. */
uint64_t unsaved_seal(struct unsaved *unsaved);

void unsaved_init(struct unsaved *unsaved);

/* Refuses, as `store_unavailable`, a durable change while saving fails. */
bool unsaved_check_writable(const struct space *space, bool is_durable, struct fault *fault);

/* These raise the space's awaited_ticket. Those for timers and clocks do nothing unless the object
 * is durable, except to list a job's slot. */
void unsaved_add_timer(struct timer *timer);
void unsaved_add_group(struct group *group);
void unsaved_add_clock(struct clock *clock);
void unsaved_add_queue(struct queue *queue);
void unsaved_add_account(struct space *space);
void unsaved_add_head(struct head *head);

/* For an outcome that rests on the timer's state without changing it. */
void unsaved_await_timer(const struct timer *timer);
