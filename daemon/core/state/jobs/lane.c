#include "daemon/core/state/jobs/lane.h"

#include <stdlib.h>

/* A heap's key has the priority above a serial or a turn. */
#define ORDER_BITS 54

/* Finds or makes a key or a road of this size. A new one is zeroed, and has no pins. */
static struct label *find_or_make(struct queue *queue, struct table *table, size_t size,
                                  struct text name, struct fault *fault)
{
    struct label *label =
        quota_find_or_add(&queue->space->quota, table, size, name.bytes ? name : NO_LABEL, fault);
    if (label && name.bytes)
        label->name = (char *)label + size;
    return label;
}

struct road *lane_pin_road(struct queue *queue, struct text label, struct fault *fault)
{
    struct road *road =
        (struct road *)find_or_make(queue, &queue->roads, sizeof *road, label, fault);
    if (!road)
        return NULL;
    road->label.pins++;
    if (!label.bytes)
        queue->unlabelled = road;
    return road;
}

void lane_unpin_road(struct queue *queue, struct road *road)
{
    if (--road->label.pins > 0)
        return;
    if (road == queue->unlabelled)
        queue->unlabelled = NULL;
    heap_free(&road->lanes);
    quota_remove(&queue->space->quota, &queue->roads, sizeof *road, &road->label.link);
}

static struct key *pin_key(struct queue *queue, struct text name, struct fault *fault)
{
    struct key *key = (struct key *)find_or_make(queue, &queue->keys, sizeof *key, name, fault);
    if (key && key->label.pins++ == 0) {
        list_init(&key->lanes);
        list_init(&key->busy);
    }
    return key;
}

static void unpin_key(struct queue *queue, struct key *key)
{
    if (--key->label.pins == 0)
        quota_remove(&queue->space->quota, &queue->keys, sizeof *key, &key->label.link);
}

static struct lane *lane_of(const struct list *link)
{
    return CONTAINER_OF(link, struct lane, with_key);
}

/* What a lane is filed under. */
struct crossing {
    const struct key *key;
    const struct road *road;
};

_Static_assert(offsetof(struct lane, road) - offsetof(struct lane, key) ==
                   offsetof(struct crossing, road),
               "a lane has its crossing");

static struct table_key name_of_lane(const struct crossing *at)
{
    return (struct table_key){{(const char *)at, sizeof *at},
                              at->key->label.link.hash * 3 + at->road->label.link.hash};
}

static struct lane *find(const struct queue *queue, const struct key *key, const struct road *road)
{
    return table_lookup(&queue->lanes, name_of_lane(&(struct crossing){key, road}));
}

static struct lane *join(struct queue *queue, struct key *key, struct road *road,
                         struct fault *fault)
{
    struct lane *known = find(queue, key, road);
    if (known)
        return known;
    struct lane *lane = quota_allocate(&queue->space->quota, sizeof *lane, fault);
    if (!lane)
        return NULL;
    if (!heap_reserve(&road->lanes)) {
        quota_free(&queue->space->quota, lane, sizeof *lane);
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    }
    *lane = (struct lane){.queue = queue};
    table_label(&queue->lanes, lane, name_of_lane(&(struct crossing){key, road}));
    table_insert(&queue->lanes, &lane->link);
    list_init(&lane->with_key);
    list_append(&key->lanes, &lane->with_key);
    key->label.pins++;
    road->label.pins++;
    return lane;
}

struct lane *lane_pin(struct queue *queue, struct text key_name, struct text runs_on,
                      struct fault *fault)
{
    struct key *key = pin_key(queue, key_name, fault);
    struct road *road = key ? lane_pin_road(queue, runs_on, fault) : NULL;
    struct lane *lane = road ? join(queue, key, road, fault) : NULL;
    if (lane)
        lane->pins++;
    if (road)
        lane_unpin_road(queue, road);
    if (key)
        unpin_key(queue, key);
    return lane;
}

void lane_unpin(struct lane *lane)
{
    if (--lane->pins > 0)
        return;
    table_remove(&lane->queue->lanes, &lane->link);
    list_remove(&lane->with_key);
    heap_unreserve(&lane->road->lanes);
    heap_free(&lane->jobs);
    lane_unpin_road(lane->queue, lane->road);
    unpin_key(lane->queue, lane->key);
    quota_free(&lane->queue->space->quota, lane, sizeof *lane);
}

static void destroy_lane(void *lane)
{
    heap_free(&((struct lane *)lane)->jobs);
    free(lane);
}

static void destroy_road(void *road)
{
    heap_free(&((struct road *)road)->lanes);
    free(road);
}

void lane_destroy_all(struct queue *queue)
{
    table_free(&queue->lanes, destroy_lane);
    table_free(&queue->keys, free);
    table_free(&queue->roads, destroy_road);
}

/* Puts the lane where it belongs in its road, or takes it out. */
static void settle(struct lane *lane)
{
    struct queue *queue = lane->queue;
    struct heap *road = &lane->road->lanes;
    const bool was_open = heap_holds(road, &lane->node);
    if (lane->jobs.count == 0 || lane->key->full.is_running) {
        if (was_open)
            heap_remove(road, &lane->node);
        queue->open_lanes -= was_open;
        return;
    }
    const int64_t order =
        (heap_first_key(&lane->jobs) >> ORDER_BITS << ORDER_BITS) | (int64_t)lane->node.rank;
    if (was_open) {
        heap_move(road, &lane->node, order);
        return;
    }
    heap_push(road, &lane->node, order);
    queue->open_lanes++;
    if (road->count == 1)
        list_append_all(&queue->line, &queue->unmatched);
}

void lane_add(struct lane *lane, struct heap_node *job, int8_t priority, uint64_t serial)
{
    if (lane->jobs.count == 0)
        lane->node.rank = ++lane->queue->turns;
    heap_push(&lane->jobs, job, (int64_t)((uint64_t)(priority - INT8_MIN) << ORDER_BITS | serial));
    settle(lane);
}

void lane_remove(struct lane *lane, struct heap_node *job)
{
    heap_remove(&lane->jobs, job);
    settle(lane);
}

static void give_turn(struct lane *lane, uint64_t turn)
{
    lane->node.rank = turn;
    lane->warmth = 0;
    settle(lane);
}

void lane_keep_turn(struct lane *lane, uint64_t turn)
{
    if (turn < lane->node.rank)
        give_turn(lane, turn);
}

static void review_key(struct queue *queue, struct key *key)
{
    const uint64_t limit = queue_settings_in_force(queue).key_concurrency;
    const bool is_full = limit > 0 && key->assigned >= limit;
    if (is_full == key->full.is_running)
        return;
    queue_set_hold(queue, &key->full, is_full, queue_free_time(queue));
    LIST_FOR_EACH (link, &key->lanes)
        settle(lane_of(link));
}

void lane_lend(struct lane *lane, struct job *job)
{
    struct key *key = lane->key;
    lane->pins++;
    if (key->label.name) {
        key->assigned++;
        key->holder = job;
        list_append(&lane->queue->busy_keys, &key->busy);
        review_key(lane->queue, key);
    }
    give_turn(lane, ++lane->queue->turns);
}

void lane_take_back(struct lane *lane, const struct job *job)
{
    struct key *key = lane->key;
    if (key->label.name) {
        if (key->holder == job)
            key->holder = NULL;
        if (--key->assigned == 0)
            list_remove(&key->busy);
        review_key(lane->queue, key);
    }
    lane_unpin(lane);
}

void lane_review_keys(struct queue *queue)
{
    LIST_FOR_EACH (link, &queue->busy_keys)
        review_key(queue, CONTAINER_OF(link, struct key, busy));
}

/* Its key's lane on the worker's road number `i`, if that is another one and has a job. */
static struct lane *sibling(const struct lane *lane, const struct reach *reach, size_t i)
{
    struct lane *other =
        reach->roads[i] != lane->road ? find(lane->queue, lane->key, reach->roads[i]) : NULL;
    return other && other->jobs.count > 0 ? other : NULL;
}

struct lane *lane_next(const struct reach *reach)
{
    if (reach->count == 0)
        return NULL;
    const struct heap *road = &reach->roads[0]->lanes;
    for (size_t i = 1; i < reach->count; i++)
        if (heap_first_key(&reach->roads[i]->lanes) < heap_first_key(road))
            road = &reach->roads[i]->lanes;
    if (road->count == 0)
        return NULL;
    struct lane *best = CONTAINER_OF(heap_first(road), struct lane, node);
    for (size_t i = 0; reach->count > 1 && i < reach->count; i++) {
        struct lane *other = sibling(best, reach, i);
        if (other && heap_first_key(&other->jobs) < heap_first_key(&best->jobs))
            best = other;
    }
    return best;
}

void lane_share_turn(const struct lane *lane, const struct reach *reach)
{
    for (size_t i = 0; i < reach->count; i++) {
        struct lane *other = sibling(lane, reach, i);
        if (other)
            give_turn(other, lane->node.rank);
    }
}
