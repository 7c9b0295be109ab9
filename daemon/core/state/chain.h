/* The names that timers follow. Such a head exists while it has a follower, whether or not a timer
 * has its name.
 *
 * When the name's job ends, the head keeps the news, and its followers are told one at a time: each
 * moves from `untold` to `told`. The durable ones go first, since a commit waits for them. */
#pragma once

#include "daemon/core/state/timer.h"

struct news {
    uint64_t cause;   /* the seq of the job that succeeded, or 0 */
    uint64_t skipped; /* otherwise, how many occurrences did not come */
    bool is_last;     /* the head's timer has ended */
};

struct head {
    struct table_link link;
    struct space *space;
    uint32_t pins;
    struct followers {
        struct list told;
        struct list untold;
    } durable, others;
    struct news news;
    struct list telling; /* in the space's list, which pins it */
    struct list unsaved; /* in the core's list */
    char name[];
};

/* Finds or makes the head, and pins it. */
struct head *chain_pin(struct space *space, struct text name, struct fault *fault);
void chain_unpin(struct head *head);

/* From now on it hears its head's news. Does nothing to a timer that follows none. */
void chain_join(struct timer *timer);

/* Refuses a follower that its head would come to follow. */
bool chain_check(const struct space *space, const struct timer_spec *spec, struct fault *fault);

/* Whether it waits for a name that has no timer with a queue. */
bool chain_lacks_head(const struct timer *timer);
