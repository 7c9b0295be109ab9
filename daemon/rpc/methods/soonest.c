/* The picks are a bounded heap with the latest on top, which each sooner offer pushes out.
 *
 * To spare a walk through every timer, a skim reads the clocks' own heaps from the top, in order,
 * and stops at the first timer that is too late. If a filter rejects too many for that to end
 * soon, the caller offers every timer instead. */
#include "daemon/rpc/methods/soonest.h"

#include <stdlib.h>

#include "daemon/core/requests/core.h"
#include "daemon/core/state/schedule.h"

/* About a millisecond's worth. */
#define SKIM_VISITS 4000

#define WAITING_AT_ONCE 16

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
    if (timer_is_spent(timer))
        return (int64_t)TIER_ENDED << TIER_SHIFT;
    if (timer_is_stopped(timer) || clock->paused || clock->kind == OWN_MANUAL)
        return (int64_t)TIER_STANDING << TIER_SHIFT | remaining / 4;

    /* A deadline rather than a wait, so that offers made at different times compare. */
    const struct timeline *time = &clock->space->core->time;
    if (clock->kind == KERNEL_OWNED)
        return nanos_max(0, clock_public_time(clock, schedule_due(timer))) / 4;
    return nanos_add(time->now.of[KERNEL_REALTIME], scale_wait(remaining, 0, clock->scale)) / 4;
}

size_t soonest_bytes(uint32_t wanted)
{
    return (wanted + SPARE_PICKS) * sizeof(struct pick);
}

bool soonest_init(struct soonest *soonest, const struct space *space, uint32_t wanted)
{
    const uint32_t limit = wanted + SPARE_PICKS;
    *soonest = (struct soonest){
        .picks = reallocarray(NULL, limit, sizeof *soonest->picks),
        .order = reallocarray(NULL, limit, sizeof(struct pick *)),
        .limit = limit,
        .wanted = wanted,
    };
    table_init(&soonest->names, offsetof(struct pick, name), &space->core->seed);
    list_init(&soonest->bookmark.open);
    while (soonest->latest.reserved < limit && heap_reserve(&soonest->latest))
        continue;
    if (soonest->picks && soonest->order && soonest->latest.reserved == limit)
        return true;
    soonest_free(soonest);
    return false;
}

void soonest_free(struct soonest *soonest)
{
    if (soonest->limit == 0)
        return;
    list_remove(&soonest->bookmark.open);
    table_free(&soonest->names, NULL);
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
    if (is_full(soonest) &&
        (key > latest_key(soonest) ||
         (key == latest_key(soonest) && rank < heap_first(&soonest->latest)->rank)))
        return;
    const struct table_key name = {timer_name(timer), timer->link.hash};
    struct pick *pick = table_lookup(&soonest->names, name);
    if (!pick && is_full(soonest))
        pick = CONTAINER_OF(heap_first(&soonest->latest), struct pick, node);
    if (pick) {
        heap_remove(&soonest->latest, &pick->node);
        table_remove(&soonest->names, &pick->link);
    } else {
        pick = &soonest->picks[soonest->count++];
    }
    pick->node.rank = rank;
    table_label(&soonest->names, pick, name);
    table_insert(&soonest->names, &pick->link);
    heap_push(&soonest->latest, &pick->node, -key);
}

bool soonest_offer_waiting(struct soonest *soonest, struct space *space, soonest_filter *is_wanted,
                           const void *filter)
{
    struct list *bookmark = &soonest->bookmark.open;
    struct list *link = list_is_empty(bookmark) ? space->open_jobs.next : bookmark->next;
    list_remove(bookmark);
    for (int i = 0; i < WAITING_AT_ONCE && link != &space->open_jobs; i++, link = link->next) {
        const struct timer *timer = CONTAINER_OF(link, struct job, open)->timer;
        if (timer && !timer->withdrawn && is_wanted(filter, timer))
            soonest_offer(soonest, timer);
    }
    if (link != &space->open_jobs)
        list_append(link, bookmark);
    return link != &space->open_jobs;
}

struct skim {
    struct soonest *soonest;
    soonest_filter *is_wanted;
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

/* Visits the running own clocks from this place in their heap, as far as any can be soon enough. */
static void skim_clocks(struct skim *skim, const struct heap *clocks, size_t index)
{
    if (index >= clocks->count || clocks->entries[index].key == NEVER)
        return;
    const struct heap *due = &CONTAINER_OF(clocks->entries[index].node, struct clock, wake)->due;
    if (due->count > 0 && !visit(skim, timer_of_node(heap_first(due))))
        return;
    skim_heap(skim, due);
    for (size_t child = 1; child <= HEAP_CHILDREN; child++)
        skim_clocks(skim, clocks, index * HEAP_CHILDREN + child);
}

bool soonest_skim(struct soonest *soonest, const struct space *space, soonest_filter *is_wanted,
                  const void *filter)
{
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
    skim_clocks(&skim, &space->scaled_clocks, 0);
    free(skim.nodes);
    heap_free(&skim.frontier);
    return skim.visits_left >= 0 && is_full(soonest) &&
           latest_key(soonest) >> TIER_SHIFT == TIER_COUNTING;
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
    *timer = table_find(&space->timers, (struct text){pick->name, pick->link.length});
    if (*timer && timer_id(*timer) != ~pick->node.rank)
        *timer = NULL;
    soonest->wanted -= *timer != NULL;
    return true;
}
