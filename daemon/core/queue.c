#include "daemon/core/queue.h"

#include <stdlib.h>

#include "daemon/core/internal.h"

/* Only workers can drain a full namespace. So within both of these counts, none is refused. */
#define ASSURED_WORKERS_PER_OWNER 8
#define ASSURED_WORKERS_PER_SPACE 1024

static struct queue *find_or_make(struct space *space, struct text name, struct fault *fault)
{
    const struct table_key key = table_key(&space->queues, name);
    struct queue *queue = table_lookup(&space->queues, key);
    if (queue)
        return queue;
    queue = quota_allocate(&space->quota, sizeof *queue + name.length, fault);
    if (!queue)
        return NULL;
    *queue = (struct queue){.space = space};
    list_init(&queue->line);
    list_init(&queue->bench);
    list_init(&queue->attention);
    table_label(&space->queues, queue, key);
    table_insert(&space->queues, &queue->link);
    return queue;
}

static void free_if_unused(struct queue *queue)
{
    if (queue->pins > 0)
        return;
    list_remove(&queue->attention);
    table_remove(&queue->space->queues, &queue->link);
    heap_free(&queue->ready);
    quota_free(&queue->space->quota, queue, sizeof *queue + queue->link.length);
}

void queue_destroy(void *queue)
{
    heap_free(&((struct queue *)queue)->ready);
    free(queue);
}

struct queue *queue_pin(struct space *space, struct text name, struct fault *fault)
{
    struct queue *queue = find_or_make(space, name, fault);
    if (queue)
        queue->pins++;
    return queue;
}

void queue_unpin(struct queue *queue)
{
    queue->pins--;
    free_if_unused(queue);
}

nanos queue_oldest_wait(const struct queue *queue)
{
    if (queue->ready.count == 0)
        return 0;
    const struct job *job = CONTAINER_OF(heap_first(&queue->ready), struct job, node);
    return nanos_max(0, nanos_subtract(core_now(queue->space->core, KERNEL_REALTIME), job->since));
}

static bool can_assign(const struct queue *queue)
{
    return queue->ready.count > 0 && !list_is_empty(&queue->line);
}

void queue_reconsider(struct queue *queue)
{
    if (can_assign(queue) && list_is_empty(&queue->attention))
        list_append(&queue->space->ready_queues, &queue->attention);
}

bool queue_assign_one(struct space *space)
{
    if (list_is_empty(&space->ready_queues))
        return false;
    struct queue *queue =
        CONTAINER_OF(list_take_first(&space->ready_queues), struct queue, attention);
    if (!can_assign(queue))
        return true;
    struct worker *worker = CONTAINER_OF(list_take_first(&queue->line), struct worker, in_line);
    struct owner *owner = worker->post.owner;
    if (owner->is_closed || owner->is_congested)
        list_append(&owner->resting, &worker->in_line);
    else if (owner->is_silent && queue->responsive > 0)
        list_append(&queue->bench, &worker->in_line);
    else
        job_assign(CONTAINER_OF(heap_first(&queue->ready), struct job, node), worker);
    queue_reconsider(queue);
    return true;
}

void queue_reconsider_worker(struct worker *worker)
{
    struct queue *queue = worker->post.queue;
    if (worker->job_count < worker->prefetch) {
        if (list_is_empty(&worker->in_line))
            list_append(&queue->line, &worker->in_line);
        queue_reconsider(queue);
        return;
    }
    list_remove(&worker->in_line);
    if (worker->job_count > 0)
        return;
    list_remove(&worker->owned);
    table_remove(&queue->space->workers, &worker->link);
    quota_free(&queue->space->quota, worker, sizeof *worker);
    queue_unpin(queue);
}

void queue_give_job(struct worker *worker, struct job *job)
{
    job->worker = worker;
    list_append(&worker->jobs, &job->with_worker);
    worker->job_count++;
    queue_reconsider_worker(worker);
}

void queue_take_back_job(struct worker *worker, struct job *job)
{
    job->worker = NULL;
    list_remove(&job->with_worker);
    worker->job_count--;
    queue_reconsider_worker(worker);
}

static bool is_responsive(const struct worker *worker)
{
    return worker->prefetch > 0 && !worker->post.owner->is_silent;
}

/* With no responsive worker left, the silent ones are better than none. */
static void review_bench(struct queue *queue)
{
    if (queue->responsive > 0)
        return;
    list_append_all(&queue->line, &queue->bench);
    queue_reconsider(queue);
}

static void set_prefetch(struct worker *worker, uint32_t prefetch)
{
    struct queue *queue = worker->post.queue;
    queue->workers -= worker->prefetch > 0;
    queue->responsive -= is_responsive(worker);
    worker->prefetch = prefetch;
    queue->workers += worker->prefetch > 0;
    queue->responsive += is_responsive(worker);
    review_bench(queue);
    queue_reconsider_worker(worker);
}

void queue_set_silent(struct owner *owner, bool silent)
{
    if (owner->is_silent == silent)
        return;
    owner->is_silent = silent;
    LIST_FOR_EACH (link, &owner->workers) {
        struct worker *worker = CONTAINER_OF(link, struct worker, owned);
        struct queue *queue = worker->post.queue;
        if (worker->prefetch == 0)
            continue;
        if (silent) {
            queue->responsive--;
            review_bench(queue);
        } else {
            queue->responsive++;
            list_remove(&worker->in_line);
            queue_reconsider_worker(worker);
        }
    }
}

void queue_clear_worker_some(struct worker *worker)
{
    if (worker->prefetch > 0)
        set_prefetch(worker, 0);
    else
        job_lose_worker(CONTAINER_OF(worker->jobs.next, struct job, with_worker));
}

static struct worker *worker_new(struct table_key key, struct post post, struct fault *fault)
{
    struct space *space = post.queue->space;
    struct worker *worker = quota_allocate(&space->quota, sizeof *worker, fault);
    if (!worker)
        return NULL;
    *worker = (struct worker){.post = post};
    list_init(&worker->jobs);
    list_init(&worker->in_line);
    list_init(&worker->owned);
    list_append(&post.owner->workers, &worker->owned);
    table_label(&space->workers, worker, key);
    table_insert(&space->workers, &worker->link);
    post.queue->pins++;
    return worker;
}

static bool take(struct owner *owner, struct text name, uint32_t prefetch, uint64_t *waiting,
                 struct fault *fault)
{
    struct space *space = owner->space;
    struct queue *queue =
        prefetch > 0 ? find_or_make(space, name, fault) : table_find(&space->queues, name);
    *waiting = queue ? queue_waiting(queue) : 0;
    if (!queue)
        return prefetch == 0;

    const struct post post = {owner, queue};
    const struct table_key key =
        table_key(&space->workers, (struct text){(const char *)&post, sizeof post});
    struct worker *worker = table_lookup(&space->workers, key);
    if (!worker && prefetch == 0)
        return true;
    if (!worker)
        worker = worker_new(key, post, fault);
    if (!worker) {
        free_if_unused(queue);
        return false;
    }
    set_prefetch(worker, prefetch);
    return true;
}

static bool is_assured_a_worker(const struct owner *owner)
{
    int workers = 0;
    LIST_FOR_EACH (link, &owner->workers)
        if (++workers == ASSURED_WORKERS_PER_OWNER)
            return false;
    return owner->space->workers.count < ASSURED_WORKERS_PER_SPACE;
}

bool queue_take(struct owner *owner, struct text name, uint32_t prefetch, uint64_t *waiting,
                struct fault *fault)
{
    struct space *space = owner->space;
    space->core->memory.waived = is_assured_a_worker(owner);
    const bool is_taken = take(owner, name, prefetch, waiting, fault);
    space->core->memory.waived = false;
    return is_taken;
}
