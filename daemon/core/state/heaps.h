/* Which heap a timer is in.
 *
 * A running timer is in its clock's `due` heap, or in `next_tick` if it must wait for a tick that
 * has not begun. A done one is in its namespace's `retained`. Any other is in none, except that an
 * own clock keeps it in `idle`. Room in each is reserved when the timer is made, so no move fails.
 */
#pragma once

#include "daemon/core/state/timer.h"

/* Room in each heap that it may ever enter. */
bool heaps_reserve(struct timer *timer);

/* A withdrawn timer needs only its place among the watches, so that is given up apart. */
void heaps_unreserve(struct timer *timer);
void heaps_unreserve_watch(struct timer *timer);

/* Whether it fires when its time comes: it is running, or its open job may be overlapped. */
bool heaps_may_fire(const struct timer *timer);

/* Makes a running timer wait until `time`, past its deadline, unless it is enqueued again first. */
void heaps_put_off(struct timer *timer, nanos time);

/* Puts it in the heap that its state calls for, or in none. */
void heaps_enqueue(struct timer *timer);

/* The same, for the firing that has just moved it on: it may come again in the same tick. */
void heaps_enqueue_after_firing(struct timer *timer);

void heaps_dequeue(struct timer *timer);

/* Where a running timer is, so that it can be taken out and put back as it was. */
struct placing {
    enum place place;
    int64_t tick; /* for PLACE_NEXT_TICK */
};

struct placing heaps_placing_of(const struct timer *timer);
void heaps_put_back(struct timer *timer, struct placing placing);

void heaps_admit_to_tick(struct timer *timer);

/* A timer that fires in every tick is never overdue: this moves it up to now, and is true if so. */
bool heaps_keep_up_with_ticks(struct timer *timer);

/* Keeps a timer that has ended, as done. */
void heaps_retain_until(struct timer *timer, nanos boottime);
