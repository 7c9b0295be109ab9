#include "daemon/core/lifecycle/assign.h"

#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/unsaved.h"

static void assign(struct job *job, struct worker *worker)
{
    struct space *space = job->queue->space;
    job->number = space_count_up(space, &space->last_job_number);
    job->attempt++;
    job_enter(job, JOB_ASSIGNED, job_time_after(job, job_terms_of(job)->lease));
    worker_give_job(worker, job);
    const bool was_saved = !job->timer->is_unsaved;
    unsaved_add_timer(job->timer);
    job->timer->was_only_assigned = was_saved;
    space_emit(space, EVENT_ASSIGNED, job->timer);
    space_emit(space, EVENT_STARTED, job->timer);
}

bool assign_one(struct space *space)
{
    if (list_is_empty(&space->ready_queues))
        return false;
    struct queue *queue =
        CONTAINER_OF(list_take_first(&space->ready_queues), struct queue, attention);
    if (!queue_can_assign(queue))
        return true;
    struct worker *worker = CONTAINER_OF(list_take_first(&queue->line), struct worker, in_line);
    struct owner *owner = worker->post.owner;
    if (owner->is_closed || owner->is_congested)
        list_append(&owner->resting, &worker->in_line);
    else if (owner->is_silent && queue->responsive > 0)
        list_append(&queue->bench, &worker->in_line);
    else
        assign(CONTAINER_OF(heap_first(&queue->ready), struct job, node), worker);
    queue_reconsider(queue);
    return true;
}
