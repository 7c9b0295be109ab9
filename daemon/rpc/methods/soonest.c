#include "daemon/rpc/methods/soonest.h"

#include <stdlib.h>

#include "daemon/core/core.h"
#include "daemon/core/job.h"
#include "daemon/core/schedule.h"

/* About a millisecond's worth. */
#define SKIM_VISITS 4000

/* The soonest timers are the likeliest to end before they are shown. These take their places. */
#define SPARE_PICKS 64

/* A key is a tier above a time. The time loses its last two bits to make room. */
#define TIER_SHIFT 61

enum tier {
    TIER_COUNTING,
    TIER_STANDING, /* paused or manual */
    TIER_ENDED,
};

static int64_t key_of(const struct timer *timer)
{
    const struct clock *clock = timer->clock;
    const nanos remaining = schedule_countdown(timer).remaining;
    if (timer->exhausted)
        return (int64_t)TIER_ENDED << TIER_SHIFT;
    if (timer_is_stopped(timer) || clock->paused || clock->kind == OWN_MANUAL)
        return (int64_t)TIER_STANDING << TIER_SHIFT | remaining / 4;

    /* A deadline rather than a wait, so that offers made at different times compare. */
    const struct timeline *time = &clock->space->core->time;
    if (clock->kind == KERNEL_OWNED)
        return nanos_max(0, clock_public_time(clock, timer->due)) / 4;
    return nanos_add(time->now.of[KERNEL_REALTIME], scale_wait(remaining, 0, clock->scale)) / 4;
}

bool soonest_init(struct soonest *soonest, uint32_t wanted)
{
    const uint32_t limit = wanted + SPARE_PICKS;
    *soonest = (struct soonest){
        .picks = reallocarray(NULL, limit, sizeof *soonest->picks),
        .order = reallocarray(NULL, limit, sizeof(struct pick *)),
        .limit = limit,
        .wanted = wanted,
    };
    while (soonest->latest.reserved < limit && heap_reserve(&soonest->latest))
        continue;
    if (soonest->picks && soonest->order && soonest->latest.reserved == limit)
        return true;
    soonest_free(soonest);
    return false;
}

void soonest_free(struct soonest *soonest)
{
    free(soonest->picks);
    free(soonest->order);
    heap_free(&soonest->latest);
    *soonest = (struct soonest){0};
}

static bool is_full(const struct soonest *soonest)
{
    return soonest->count == soonest->limit;
}

static int64_t latest_key(const struct soonest *soonest)
{
    return -heap_first_key(&soonest->latest);
}

void soonest_offer(struct soonest *soonest, const struct timer *timer)
{
    /* Keys and ids go in negated, which makes the heap give the latest first. */
    const int64_t key = key_of(timer);
    const uint64_t rank = ~timer_id(timer);
    struct pick *pick = &soonest->picks[soonest->count];
    if (is_full(soonest)) {
        pick = CONTAINER_OF(heap_first(&soonest->latest), struct pick, node);
        if (key > latest_key(soonest) || (key == latest_key(soonest) && rank < pick->node.rank))
            return;
        heap_remove(&soonest->latest, &pick->node);
    } else {
        soonest->count++;
    }
    pick->node.rank = rank;
    pick->length = timer->link.length;
    memcpy(pick->name, timer->name, pick->length);
    heap_push(&soonest->latest, &pick->node, -key);
}

struct skim {
    struct soonest *soonest;
    bool (*is_wanted)(const void *filter, const void *timer);
    const void *filter;
    int32_t visits_left;
    struct heap frontier;    /* entries whose parents have been visited; a rank is an index */
    struct heap_node *nodes; /* enough for every visit's children */
};

/* False if nothing later than this timer can be picked. */
static bool visit(struct skim *skim, const struct timer *timer)
{
    if (--skim->visits_left < 0 ||
        (is_full(skim->soonest) && key_of(timer) >= latest_key(skim->soonest)))
        return false;
    if (skim->is_wanted(skim->filter, timer))
        soonest_offer(skim->soonest, timer);
    return true;
}

static void widen_frontier(struct skim *skim, struct heap_node *node, int64_t key)
{
    if (skim->frontier.count < skim->frontier.reserved || heap_reserve(&skim->frontier))
        heap_push(&skim->frontier, node, key);
    else
        skim->visits_left = -1;
}

/* Visits a heap's timers in order, leaving it as it is. */
static void skim_heap(struct skim *skim, const struct heap *heap)
{
    struct heap_node *spare = skim->nodes;
    skim->frontier.count = 0;
    for (size_t index = 0;
         index < heap->count && visit(skim, timer_of_node(heap->entries[index].node));) {
        const size_t first = index * HEAP_CHILDREN + 1;
        for (size_t child = first; child < first + HEAP_CHILDREN && child < heap->count; child++) {
            spare->rank = child;
            widen_frontier(skim, spare++, heap->entries[child].key);
        }
        if (skim->frontier.count == 0)
            return;
        index = (size_t)heap_first(&skim->frontier)->rank;
        heap_remove(&skim->frontier, heap_first(&skim->frontier));
    }
}

bool soonest_skim(struct soonest *soonest, const struct space *space,
                  bool (*is_wanted)(const void *filter, const void *timer), const void *filter)
{
    if (space->timers.count <= SKIM_VISITS)
        return false;
    struct skim skim = {
        .soonest = soonest,
        .is_wanted = is_wanted,
        .filter = filter,
        .visits_left = SKIM_VISITS,
        .nodes = reallocarray(NULL, (size_t)SKIM_VISITS * HEAP_CHILDREN, sizeof *skim.nodes),
    };
    if (!skim.nodes)
        return false;
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        skim_heap(&skim, &space->kernel_clocks[clock]->due);
    for (uint32_t i = 0; i < space->scaled_clocks.count && --skim.visits_left >= 0; i++)
        skim_heap(&skim,
                  &CONTAINER_OF(space->scaled_clocks.entries[i].node, struct clock, wake)->due);
    /* A timer that waits for its job is in no heap, but still counts down. */
    for (const struct list *link = space->open_jobs.next;
         link != &space->open_jobs && --skim.visits_left >= 0; link = link->next) {
        const struct timer *timer = CONTAINER_OF(link, struct job, open)->timer;
        if (!timer->withdrawn)
            visit(&skim, timer);
    }
    free(skim.nodes);
    heap_free(&skim.frontier);

    if (skim.visits_left >= 0 && is_full(soonest) &&
        latest_key(soonest) >> TIER_SHIFT == TIER_COUNTING)
        return true;
    soonest->count = 0;
    soonest->latest.count = 0;
    return false;
}

bool soonest_sort_one(struct soonest *soonest)
{
    if (soonest->latest.count == 0)
        return false;
    struct pick *pick = CONTAINER_OF(heap_first(&soonest->latest), struct pick, node);
    heap_remove(&soonest->latest, &pick->node);
    soonest->order[soonest->latest.count] = pick;
    return true;
}

bool soonest_next(struct soonest *soonest, const struct space *space, const struct timer **timer)
{
    if (soonest->tried == soonest->count || soonest->wanted == 0)
        return false;
    const struct pick *pick = soonest->order[soonest->tried++];
    *timer = table_find(&space->timers, (struct text){pick->name, pick->length});
    if (*timer && timer_id(*timer) != ~pick->node.rank)
        *timer = NULL;
    soonest->wanted -= *timer != NULL;
    return true;
}
