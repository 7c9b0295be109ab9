#include "daemon/core/state/alloc.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/schedule.h"
#include "daemon/core/state/withdrawn.h"
#include "proto/name.h"
#include "tests/unit/core/driver/driver.h"

/* Check's own assertions write to a file even when they hold, which is too slow here. */
#define MUST(condition) ((condition) ? (void)0 : test_fail("broken invariant: %s", #condition))

/* The first object of a table, for `table_next` to go on from. */
static const void *first_in(const struct table *table, struct table_cursor *cursor)
{
    cursor->hash = 0;
    cursor->length = 0;
    return table_next(table, cursor);
}

static void check_heap(const struct heap *heap)
{
    MUST(heap->count <= heap->reserved && heap->gap + heap->reserved <= heap->capacity);
    for (uint32_t i = 0; i < heap->count; i++) {
        const struct heap_entry entry = heap->entries[i];
        const struct heap_entry parent = heap->entries[i ? (i - 1) / HEAP_CHILDREN : 0];
        MUST(heap_position(heap, entry.node) == i);
        MUST(parent.key < entry.key ||
             (parent.key == entry.key && parent.node->rank <= entry.node->rank));
    }
}

static bool holds_at(const struct heap *heap, const struct heap_node *node, int64_t key)
{
    return heap_holds(heap, node) && heap_key_of(heap, node) == key;
}

static void check_job(const struct space *space, const struct job *job)
{
    const bool has_deadline = job->state == JOB_BACKOFF || job->state == JOB_ASSIGNED;
    const bool is_held_back = timer_is_stopped(job->timer) || withdrawn_hold_back(job->timer);
    MUST(has_deadline == heap_holds(&space->job_deadlines, &job->node));
    MUST(job->state == JOB_ASSIGNED || job->lane == timer_policy(job->timer)->key.lane);
    MUST(job->state == JOB_ASSIGNED || !(job->host || job->awaits_touch || job->is_confirmed));
    MUST((job->state == JOB_READY) == heap_holds(&job->lane->jobs, &job->node));
    MUST(job->state != JOB_READY || !is_held_back);
    MUST(job->state != JOB_PARKED || is_held_back);
    MUST(job->state == JOB_ASSIGNED || !(job->worker || job->is_inherited));
    MUST(job_queue(job) == queue_of_timer(job->timer));
    MUST(job->state == JOB_ASSIGNED || !(job->is_aborted || job->progress.bytes));
    uint32_t earlier = 0;
    for (const struct past_run *past = NULL; (past = history_next(&job->history, past));)
        earlier++;
    MUST(earlier == history_earlier_count(&job->history));
    MUST(earlier == 0 || earlier < job_terms_of(job)->history);
    MUST(list_is_empty(&job->open) == (job->state == JOB_NONE || job->state == JOB_FAILED));
}

static void check_timer(const struct space *space, const struct timer *timer)
{
    const bool is_scheduled = timer->place == PLACE_DUE || timer->place == PLACE_NEXT_TICK;
    MUST(!timer->is_gone && !timer->withdrawn && !timer->clock->is_gone);
    MUST(timer->lifetime <= timer->clock->lifetime);
    MUST(is_scheduled == (heaps_may_fire(timer) && !timer_is_spent(timer)));
    MUST(!timer_is_spent(timer) || timer_state(timer) < TIMER_PAUSED);
    MUST((timer->place == PLACE_DUE) == heap_holds(&timer->clock->due, &timer->node));
    /* Only a start puts one off, within its jitter. */
    MUST(timer->place != PLACE_DUE || schedule_due(timer) == timer_deadline(timer) ||
         (timer_annex(timer)->jitter > 0 && schedule_due(timer) > timer_deadline(timer)));
    MUST(!holds_at(&timer->clock->due, &timer->node, NEVER) || timer_deadline(timer) == NEVER ||
         !list_is_empty(&timer->details->extras->unreleased));
    MUST((timer->place == PLACE_NEXT_TICK) == heap_holds(&timer->clock->next_tick, &timer->node));
    MUST((timer->place == PLACE_RETAINED) ==
         holds_at(&space->retained, &timer_annex(timer)->node, timer->due));
    MUST((timer->place == PLACE_DUE && timer_annex(timer)->wakes) ==
         holds_at(&space->waking[timer->clock->kernel], &timer_annex(timer)->node,
                  schedule_due(timer)));
    MUST((!is_scheduled && timer->clock->kind != KERNEL_OWNED) ==
         heap_holds(&timer->clock->idle, &timer->node));
    MUST(!timer_has_annex(timer) || own_annex(timer)->timer == timer);
    MUST((timer->lifetime == LIFETIME_CONNECTION) == (timer_annex(timer)->owner != NULL));

    const struct text name = name_group(timer_name(timer));
    const struct group *group = name.bytes ? table_find(&space->groups, name) : NULL;
    MUST(!name.bytes || (group && group->members[timer->group_index] == timer));
    MUST(timer->group_paused == (group && group->paused) || (group && group->pins > 0));
    if (timer_details(timer)->job)
        check_job(space, timer->details->job);
}

static void check_clock(const struct space *space, const struct clock *clock)
{
    struct table_cursor at;
    uint32_t timers = 0;
    for (const struct timer *timer = first_in(&space->timers, &at); timer;
         timer = table_next(&space->timers, &at))
        timers += timer->clock == clock;
    MUST(timers == clock_timer_count(clock));
    check_heap(&clock->due);
    check_heap(&clock->next_tick);
    check_heap(&clock->idle);
}

static void check_group(const struct group *group)
{
    uint32_t durable = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        MUST(group->members[i]->group_index == i && !group->members[i]->withdrawn);
        durable += timer_is_durable(group->members[i]);
    }
    MUST(durable == group->durable_count);
    MUST(group_exists(group) || group->pins > 0);
}

/* Gives how many jobs are ready in the key's lanes. */
static uint64_t check_key(const struct queue *queue, const struct key *key, uint64_t *open_lanes)
{
    const uint64_t limit = queue_settings_in_force(queue).key_concurrency;
    uint64_t ready = 0;
    MUST(key->full.is_running == (limit > 0 && key->assigned >= limit));
    MUST(list_is_empty(&key->busy) == (key->assigned == 0));
    LIST_FOR_EACH (link, &key->lanes) {
        const struct lane *lane = CONTAINER_OF(link, struct lane, with_key);
        const bool is_open = lane->jobs.count > 0 && !key->full.is_running;
        MUST(is_open == heap_holds(&lane->road->lanes, &lane->node));
        check_heap(&lane->jobs);
        *open_lanes += is_open;
        ready += lane->jobs.count;
    }
    return ready;
}

static void check_lanes(const struct queue *queue)
{
    struct table_cursor at;
    uint64_t ready = 0;
    uint64_t open_lanes = 0;
    for (const struct key *key = first_in(&queue->keys, &at); key;
         key = table_next(&queue->keys, &at))
        ready += check_key(queue, key, &open_lanes);
    MUST(ready == queue->jobs_in[JOB_READY] && open_lanes == queue->open_lanes);
    LIST_FOR_EACH (link, &queue->unmatched) {
        const struct worker *worker = CONTAINER_OF(link, struct worker, in_line);
        struct reach reach;
        worker_reach(worker, &reach);
        MUST(!lane_next(&reach));
    }
}

static void check_queue(const struct queue *queue)
{
    struct table_cursor at;
    uint64_t failing = 0;
    uint32_t responsive = 0;
    for (const struct timer *timer = first_in(&queue->space->timers, &at); timer;
         timer = table_next(&queue->space->timers, &at))
        failing += queue_of_timer(timer) == queue && timer_is_failing(timer);
    for (const struct worker *worker = first_in(&queue->space->workers, &at); worker;
         worker = table_next(&queue->space->workers, &at))
        responsive +=
            worker->post.queue == queue && worker->prefetch > 0 && !worker->post.owner->is_silent;
    MUST(queue->pins > 0 && failing == queue->failing && responsive == queue->responsive);
    MUST(!queue_can_assign(queue) || !list_is_empty(&queue->attention));
    check_lanes(queue);
}

static void check_worker(const struct worker *worker)
{
    uint32_t held = 0;
    LIST_FOR_EACH (link, &worker->jobs)
        held++;
    MUST(held == worker->job_count && (held > 0 || worker->prefetch > 0));
    MUST(list_is_empty(&worker->in_line) == (held >= worker->prefetch));
}

static void check_withdrawn(const struct space *space, const struct timer *first)
{
    const struct timer *named = table_find(&space->timers, timer_name(first));
    for (const struct timer *timer = first; timer; timer = withdrawn_next(timer)) {
        MUST(timer->withdrawn && job_is_open(timer_job(timer)));
        MUST(timer_is_overlap(timer) || timer_job(timer)->state == JOB_ASSIGNED);
        MUST(!timer_is_overlap(timer) ||
             (named && timer_id(named) == timer_id(timer) && timer_state(named) == TIMER_WAITING &&
              timer_is_stopped(named) == timer_is_stopped(timer)));
        check_job(space, timer_job(timer));
    }
}

void check_invariants(const struct space *space)
{
    struct table_cursor at;
    size_t timers = 0;
    uint64_t cost = 0;
    for (const struct timer *timer = first_in(&space->timers, &at); timer;
         timer = table_next(&space->timers, &at)) {
        check_timer(space, timer);
        timers++;
        cost += alloc_cost(timer);
    }
    MUST(timers == space->timers.count && cost <= space->quota.used);
    for (const struct timer *timer = first_in(&space->withdrawn, &at); timer;
         timer = table_next(&space->withdrawn, &at))
        check_withdrawn(space, timer);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        check_clock(space, space->kernel_clocks[clock]);
    for (const struct clock *clock = first_in(&space->clocks, &at); clock;
         clock = table_next(&space->clocks, &at))
        check_clock(space, clock);
    for (const struct group *group = first_in(&space->groups, &at); group;
         group = table_next(&space->groups, &at))
        check_group(group);
    for (const struct queue *queue = first_in(&space->queues, &at); queue;
         queue = table_next(&space->queues, &at))
        check_queue(queue);
    for (const struct worker *worker = first_in(&space->workers, &at); worker;
         worker = table_next(&space->workers, &at))
        check_worker(worker);
    check_heap(&space->scaled_clocks);
    check_heap(&space->retained);
    check_heap(&space->watches);
    check_heap(&space->queue_deadlines);
    check_heap(&space->job_deadlines);
}
