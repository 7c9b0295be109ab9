#include "daemon/core/state/jobs/queue.h"

#include <stdlib.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/job.h"
#include "proto/command_payload.h"

const char *const hold_words[] = {"", "paused", "concurrency", "rate", "key", NULL};

struct queue *queue_pin(struct space *space, struct text name, struct fault *fault)
{
    struct queue *queue =
        quota_find_or_add(&space->quota, &space->queues, sizeof *queue, name, fault);
    if (!queue)
        return NULL;
    queue->pins++;
    if (queue->space)
        return queue;
    if (!heap_reserve(&space->queue_deadlines)) {
        quota_remove(&space->quota, &space->queues, sizeof *queue, &queue->link);
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    }
    queue->space = space;
    table_init(&queue->keys, sizeof(struct key), &space->core->seed);
    table_init(&queue->roads, sizeof(struct road), &space->core->seed);
    table_init(&queue->lanes, offsetof(struct lane, key), NULL);
    list_init(&queue->busy_keys);
    list_init(&queue->line);
    list_init(&queue->unmatched);
    list_init(&queue->attention);
    list_init(&queue->unsaved);
    return queue;
}

void queue_unpin(struct queue *queue)
{
    if (--queue->pins > 0)
        return;
    /* Its row only told how long it had been paused, which no job needs any more. */
    if (queue->is_stored) {
        queue->flow = (struct flow){0};
        unsaved_add_queue(queue);
        return;
    }
    struct space *space = queue->space;
    list_remove(&queue->attention);
    heap_unreserve(&space->queue_deadlines);
    table_remove(&space->queues, &queue->link);
    quota_refund(&space->quota, sizeof *queue + queue->link.length + QUOTA_OVERHEAD);
    queue_destroy(queue);
}

void queue_destroy(void *object)
{
    struct queue *queue = object;
    table_free(&queue->keys, NULL);
    table_free(&queue->roads, NULL);
    table_free(&queue->lanes, NULL);
    free(queue);
}

struct queue_settings queue_settings_in_force(const struct queue *queue)
{
    struct queue_settings settings = queue->flow.settings;
    if (settings.rate > 0 && settings.per == 0)
        settings.per = SECOND;
    if (settings.rate > 0 && settings.burst == 0)
        settings.burst = 1;
    if (settings.key_concurrency == 0 && text_equal(queue_name(queue), TEXT(RUN_QUEUE_NAME)))
        settings.key_concurrency = 1;
    return settings;
}

/* The time that one token takes to come, rounded up. */
static nanos token_time(const struct queue *queue)
{
    const struct queue_settings settings = queue_settings_in_force(queue);
    return (nanos)(((uint64_t)settings.per + settings.rate - 1) / settings.rate);
}

static nanos time_for_tokens(const struct queue *queue, uint64_t tokens)
{
    nanos time;
    return __builtin_mul_overflow(token_time(queue), tokens, &time) ? NEVER : time;
}

/* From when it has a token. */
static nanos next_token(const struct queue *queue)
{
    if (queue->flow.settings.rate == 0)
        return -NEVER;
    return nanos_subtract(queue->flow.full_at,
                          time_for_tokens(queue, queue_settings_in_force(queue).burst - 1));
}

void queue_take_token(struct queue *queue)
{
    queue->flow.full_at =
        nanos_add(nanos_max(queue->flow.full_at, space_boottime(queue->space)), token_time(queue));
    unsaved_add_queue(queue);
}

void queue_change_settings(struct queue *queue, const struct queue_settings *settings)
{
    struct flow *flow = &queue->flow;
    const nanos until_full =
        flow->settings.rate > 0 ? nanos_subtract(flow->full_at, space_boottime(queue->space)) : 0;
    const nanos old_token = until_full > 0 ? token_time(queue) : 0;
    flow->settings = *settings;
    if (until_full <= 0 || settings->rate == 0) {
        flow->full_at = 0;
        return;
    }
    const nanos token = token_time(queue);
    const nanos part =
        (nanos)((double)(until_full % old_token) * ((double)token / (double)old_token));
    const nanos wait = nanos_add(time_for_tokens(queue, (uint64_t)(until_full / old_token)), part);
    flow->full_at =
        nanos_add(space_boottime(queue->space),
                  nanos_min(wait, time_for_tokens(queue, queue_settings_in_force(queue).burst)));
}

enum hold queue_hold(const struct queue *queue)
{
    const uint64_t concurrency = queue->flow.settings.concurrency;
    if (queue_is_paused(queue))
        return HOLD_PAUSED;
    if (concurrency > 0 && queue->jobs_in[JOB_ASSIGNED] >= concurrency)
        return HOLD_CONCURRENCY;
    return next_token(queue) > space_boottime(queue->space) ? HOLD_RATE : HOLD_NONE;
}

nanos queue_unpaused_time(const struct queue *queue)
{
    return stopwatch_time_outside(&queue->flow.pause,
                                  core_now(queue->space->core, KERNEL_MONOTONIC));
}

nanos queue_free_time(const struct queue *queue)
{
    return stopwatch_time_outside(&queue->held, space_boottime(queue->space));
}

static void save_holds(struct queue *queue)
{
    /* No reply relies on it. */
    const uint64_t awaited = queue->space->awaited_ticket;
    queue->held_until = queue->holds > 0 ? NEVER : space_boottime(queue->space);
    unsaved_add_queue(queue);
    queue->space->awaited_ticket = awaited;
}

void queue_set_hold(struct queue *queue, struct stopwatch *hold, bool holds, nanos now)
{
    const bool had_any = queue->holds > 0;
    queue->holds = queue->holds + holds - hold->is_running;
    stopwatch_set(hold, holds, now);
    if (queue->has_graces && had_any != (queue->holds > 0))
        save_holds(queue);
}

void queue_note_grace(struct queue *queue)
{
    if (!queue->has_graces && queue->holds > 0)
        save_holds(queue);
    queue->has_graces = true;
}

nanos queue_end_of_saved_hold(const struct queue *queue, nanos until)
{
    const nanos stopped = queue->space->core->stopped.of[KERNEL_BOOTTIME];
    const nanos token = nanos_min(next_token(queue), space_boottime(queue->space));
    return until == NEVER ? nanos_max(stopped, token) : until;
}

static void review_hold(struct queue *queue)
{
    const enum hold hold = queue_hold(queue);
    queue_set_hold(queue, &queue->held, hold != HOLD_NONE, space_boottime(queue->space));
    const nanos deadline = hold == HOLD_RATE ? next_token(queue)
                           : hold == HOLD_PAUSED && queue->flow.resumes_at != 0
                               ? queue->flow.resumes_at
                               : NEVER;
    heap_move(&queue->space->queue_deadlines, &queue->deadline, deadline);
}

void queue_reconsider(struct queue *queue)
{
    if (queue->is_kept)
        review_hold(queue);
    if (queue_can_assign(queue) && list_is_empty(&queue->attention))
        list_append(&queue->space->ready_queues, &queue->attention);
}

void queue_follow_flow(struct queue *queue)
{
    static const struct queue_settings none;
    const bool is_kept =
        queue_is_paused(queue) || memcmp(&queue->flow.settings, &none, sizeof none) != 0;
    if (is_kept && !queue->is_kept) {
        heap_push(&queue->space->queue_deadlines, &queue->deadline, NEVER);
        queue->pins++;
    } else if (!is_kept && queue->is_kept) {
        review_hold(queue);
        heap_remove(&queue->space->queue_deadlines, &queue->deadline);
        queue->pins--;
    }
    queue->is_kept = is_kept;
    queue_reconsider(queue);
}
