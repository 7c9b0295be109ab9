#include "daemon/core/state/alloc.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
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
    const bool is_held_back =
        timer_is_stopped(job->timer) || table_find(&space->withdrawn, timer_name(job->timer));
    MUST(has_deadline == holds_at(&space->job_deadlines, &job->node, job->deadline));
    MUST((job->state == JOB_READY) == heap_holds(&job->queue->ready, &job->node));
    MUST(job->state != JOB_READY || !is_held_back);
    MUST(job->state != JOB_PARKED || is_held_back);
    MUST(job->state == JOB_ASSIGNED || !(job->worker || job->is_inherited));
    MUST(job->queue == queue_of_timer(job->timer));
    MUST(job->state == JOB_ASSIGNED || !(job->is_aborted || job->progress.bytes));
    uint32_t earlier = 0;
    LIST_FOR_EACH (link, &job->history.earlier)
        earlier++;
    MUST(earlier == job->history.earlier_count);
    MUST(earlier == 0 || earlier < job_terms_of(job)->history);
    MUST(list_is_empty(&job->open) == (job->state == JOB_NONE || job->state == JOB_FAILED));
}

static void check_timer(const struct space *space, const struct timer *timer)
{
    const bool is_scheduled = timer->place == PLACE_DUE || timer->place == PLACE_NEXT_TICK;
    MUST(!timer->is_gone && !timer->withdrawn && !timer->clock->is_gone);
    MUST(timer->lifetime <= timer->clock->lifetime);
    MUST(is_scheduled == (timer_state(timer) == TIMER_RUNNING));
    MUST(!timer->exhausted || timer_state(timer) < TIMER_PAUSED);
    MUST((timer->place == PLACE_DUE) == holds_at(&timer->clock->due, &timer->node, timer->due));
    MUST((timer->place == PLACE_NEXT_TICK) == heap_holds(&timer->clock->next_tick, &timer->node));
    const struct details *details = timer_details(timer);
    MUST((timer->place == PLACE_RETAINED) ==
         holds_at(&space->retained, &details->node, timer->due));
    MUST((timer->place == PLACE_DUE && details->wakes) ==
         holds_at(&space->waking[timer->clock->kernel], &details->node, timer->due));
    MUST((!is_scheduled && timer->clock->kind != KERNEL_OWNED) ==
         heap_holds(&timer->clock->idle, &timer->node));
    MUST(!timer->has_details || details->timer == timer);
    MUST((timer->lifetime == LIFETIME_CONNECTION) == (timer_details(timer)->owner != NULL));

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

static void check_queue(const struct queue *queue)
{
    struct table_cursor at;
    uint64_t jobs = 0;
    uint64_t failing = 0;
    uint32_t responsive = 0;
    for (int state = 0; state < JOB_STATE_COUNT; state++)
        jobs += queue->jobs_in[state];
    for (const struct timer *timer = first_in(&queue->space->timers, &at); timer;
         timer = table_next(&queue->space->timers, &at))
        failing += queue_of_timer(timer) == queue && timer_is_failing(timer);
    for (const struct worker *worker = first_in(&queue->space->workers, &at); worker;
         worker = table_next(&queue->space->workers, &at))
        responsive +=
            worker->post.queue == queue && worker->prefetch > 0 && !worker->post.owner->is_silent;
    MUST(jobs <= queue->ready.reserved && queue->jobs_in[JOB_READY] == queue->ready.count);
    MUST(queue->pins > 0 && failing == queue->failing && responsive == queue->responsive);
    MUST(responsive > 0 || list_is_empty(&queue->bench));
    MUST(!queue->ready.count || list_is_empty(&queue->line) || !list_is_empty(&queue->attention));
    check_heap(&queue->ready);
}

static void check_worker(const struct worker *worker)
{
    uint32_t held = 0;
    LIST_FOR_EACH (link, &worker->jobs)
        held++;
    MUST(held == worker->job_count && (held > 0 || worker->prefetch > 0));
    MUST(list_is_empty(&worker->in_line) == (held >= worker->prefetch));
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
        MUST(timer->withdrawn && timer->details->job->state == JOB_ASSIGNED);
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
    check_heap(&space->job_deadlines);
}
