#include "daemon/core/state/jobs/queue.h"

#include <stdlib.h>

#include "daemon/core/state/core.h"

struct queue *queue_pin(struct space *space, struct text name, struct fault *fault)
{
    const struct table_key key = table_key(&space->queues, name);
    struct queue *queue = table_lookup(&space->queues, key);
    if (queue) {
        queue->pins++;
        return queue;
    }
    queue = quota_allocate(&space->quota, sizeof *queue + name.length, fault);
    if (!queue)
        return NULL;
    *queue = (struct queue){.space = space, .pins = 1};
    list_init(&queue->line);
    list_init(&queue->bench);
    list_init(&queue->attention);
    table_label(&space->queues, queue, key);
    table_insert(&space->queues, &queue->link);
    return queue;
}

void queue_unpin(struct queue *queue)
{
    if (--queue->pins > 0)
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

nanos queue_oldest_wait(const struct queue *queue)
{
    if (queue->ready.count == 0)
        return 0;
    const struct job *job = CONTAINER_OF(heap_first(&queue->ready), struct job, node);
    return nanos_max(0, nanos_subtract(core_now(queue->space->core, KERNEL_REALTIME), job->since));
}

bool queue_can_assign(const struct queue *queue)
{
    return queue->ready.count > 0 && !list_is_empty(&queue->line);
}

void queue_reconsider(struct queue *queue)
{
    if (queue_can_assign(queue) && list_is_empty(&queue->attention))
        list_append(&queue->space->ready_queues, &queue->attention);
}
