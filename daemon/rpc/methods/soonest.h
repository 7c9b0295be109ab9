/* Picks the timers with the least real time remaining, out of any number offered over any time. */
#pragma once

#include "daemon/core/timer.h"

/* Keeps a name, since the timer may go before the pick is shown. */
struct pick {
    struct heap_node node;
    uint8_t length;
    char name[LIMIT_NAME_BYTES];
};

struct soonest {
    struct pick *picks;
    struct pick **order; /* filled from the back by soonest_sort_one */
    struct heap latest;  /* the picks, with the one to give up first */
    uint32_t limit;
    uint32_t count;
    uint32_t tried;
    uint32_t wanted; /* still to be shown */
};

/* False if out of memory. */
bool soonest_init(struct soonest *soonest, uint32_t wanted);
void soonest_free(struct soonest *soonest);

void soonest_offer(struct soonest *soonest, const struct timer *timer);

/* Tries to fill the picks from the tops of the heaps alone, in bounded time. If that is not enough
 * to be sure, it is false and leaves none. */
bool soonest_skim(struct soonest *soonest, const struct space *space,
                  bool (*is_wanted)(const void *filter, const void *timer), const void *filter);

/* After the last offer, call this until it is false. */
bool soonest_sort_one(struct soonest *soonest);

/* Then this gives the picks in order, and is false after the last. `timer` is NULL if it has gone.
 */
bool soonest_next(struct soonest *soonest, const struct space *space, const struct timer **timer);
