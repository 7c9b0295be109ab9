/* Which heap a timer is in. */
#pragma once

#include "daemon/core/timer.h"

/* Room in each heap that it may ever enter. */
bool place_reserve(struct timer *timer);
void place_unreserve(struct timer *timer);

/* Puts it in the heap that its state calls for, or in none. */
void place_enqueue(struct timer *timer);

/* The same, for the firing that has just moved it on: it may come again in the same tick. */
void place_enqueue_after_firing(struct timer *timer);

/* For a schedule that has changed without a firing. With no occurrence left, it expires. */
void place_or_expire(struct timer *timer);

void place_dequeue(struct timer *timer);

/* Where a running timer is, so that it can be taken out and put back as it was. */
struct placing {
    enum place place;
    int64_t tick; /* for PLACE_NEXT_TICK */
};

struct placing place_of(const struct timer *timer);
void place_put_back(struct timer *timer, struct placing placing);

void place_admit_to_tick(struct timer *timer);

/* A timer that fires in every tick is never overdue: this moves it up to now, and is true if so. */
bool place_keep_up_with_ticks(struct timer *timer);

/* It has ended: it stays as done if it is retained, and otherwise goes. */
void place_finish(struct timer *timer);
void place_retain_until(struct timer *timer, nanos boottime);
