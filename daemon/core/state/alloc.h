/* The memory that a timer is made of, and what it is charged for that.
 *
 * A one-shot with default terms is one block, which also holds a short payload. Any other timer has
 * details as well. A timer with a queue needs details and a job once it fires, but most are
 * cancelled before then. So it is charged for both from the start, and they are only promised. */
#pragma once

#include "daemon/core/state/timer.h"

/* A timer with its name, its payload, its terms and its policy, all charged whatever the limits.
 * It has the `least` form, or the smallest above that which holds its params. */
struct timer *alloc_timer(struct clock *clock, struct table_key key, const struct timer_spec *spec,
                          enum timer_form least, struct fault *fault);

/* Call before a change that would lose its `after` or `at`. With a queue, this cannot fail. */
bool alloc_details(struct timer *timer, struct fault *fault);

/* The job of a timer with a queue, made now if need be. */
struct job *alloc_job(struct timer *timer);

/* The backlog of a timer with details, with room for one entry, whatever the limits. NULL if out of
 * memory. */
struct backlog *alloc_backlog(struct timer *timer);

/* Frees extras that it had only for a backlog which is now empty. */
void alloc_trim(struct timer *timer);

/* Puts a payload in the place of the one in the timer's own block, if that can be done. */
bool alloc_overwrite_payload(struct timer *timer, struct text payload);

/* Swaps the details or the policy of the two, and with those what they were promised. `draft` has
 * details, and no payload in its own block. */
void alloc_trade_details(struct timer *timer, struct timer *draft);

/* What it is charged, apart from its runs and its progress. */
size_t alloc_cost(const struct timer *timer);

/* Refunds it, and frees all but its own block. Its job must be in no state. */
void alloc_strip(struct timer *timer);

/* Frees a timer without unlinking or refunding it: a stripped one, or when its namespace goes. */
void alloc_free(void *object);
