/* Which heap a timer is in. */
#pragma once

#include "daemon/core/timer.h"

/* Puts it in the heap that its state calls for, or in none. */
void timer_enqueue(struct timer *timer);

/* The same, for the firing that has just moved it on: it may come again in the same tick. */
void timer_enqueue_after_firing(struct timer *timer);
void timer_dequeue(struct timer *timer);
void timer_admit_to_tick(struct timer *timer);

/* A timer that fires in every tick is never overdue: this moves it up to now, and is true if so. */
bool timer_keep_up_with_ticks(struct timer *timer);

/* It has ended: it stays as done if it is retained, and otherwise goes. */
void timer_finish(struct timer *timer);
void timer_retain_until(struct timer *timer, nanos boottime);
