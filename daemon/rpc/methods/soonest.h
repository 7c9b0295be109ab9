/* Picks the timers with the least real time remaining, out of any number offered over any time. */
#pragma once

#include "daemon/core/state/jobs/job.h"

/* Keeps a name, since the timer may go before the pick is shown. */
struct pick {
    struct table_link link;
    struct heap_node node;
    char name[LIMIT_NAME_BYTES];
};

struct soonest {
    struct pick *picks;
    struct pick **order; /* filled from the back by soonest_sort_one */
    struct heap latest;  /* the picks, with the one to give up first */
    struct table names;  /* the same, since a timer can be offered twice */
    struct job bookmark; /* has no timer, and keeps a place among the namespace's open jobs */
    uint32_t limit;
    uint32_t count;
    uint32_t tried;
    uint32_t wanted; /* still to be shown */
};

/* About how much memory soonest_init takes. */
size_t soonest_bytes(uint32_t wanted);

/* False if out of memory. */
bool soonest_init(struct soonest *soonest, const struct space *space, uint32_t wanted);

/* Takes one that is zeroed too. */
void soonest_free(struct soonest *soonest);

void soonest_offer(struct soonest *soonest, const struct timer *timer);

typedef bool soonest_filter(const void *filter, const void *timer);

/* Offers a few of the timers that wait for their jobs, which count down but are in no heap. Call
 * it until it is false, and then soonest_skim at once. */
bool soonest_offer_waiting(struct soonest *soonest, struct space *space, soonest_filter *is_wanted,
                           const void *filter);

/* Offers the tops of the heaps, in bounded time. False if that is not enough to be sure. */
bool soonest_skim(struct soonest *soonest, const struct space *space, soonest_filter *is_wanted,
                  const void *filter);

/* After the last offer, call this until it is false. */
bool soonest_sort_one(struct soonest *soonest);

/* Then this gives the picks in order, and is false after the last. `timer` is NULL if it has gone.
 */
bool soonest_next(struct soonest *soonest, const struct space *space, const struct timer **timer);
