#include "daemon/core/lifecycle/assign.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/close.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/prefetch.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

static void assign(struct job *job, struct worker *worker)
{
    struct space *space = job_space(job);
    struct queue *queue = job_queue(job);
    const nanos waited = nanos_subtract(core_now(space->core, KERNEL_REALTIME), job->since);
    queue->counts.wait_sum = nanos_add(queue->counts.wait_sum, nanos_max(0, waited));
    if (queue->flow.settings.rate > 0)
        queue_take_token(queue);
    job->number = space_count_up(space, &space->last_job_number);
    job->attempt++;
    job_enter(job, JOB_ASSIGNED, job_terms_of(job)->lease);
    job->host = host_hold_again(worker->host);
    job->awaits_touch = worker->confirms;
    worker_give_job(worker, job);
    const bool was_saved = !job->timer->is_unsaved;
    unsaved_add_timer(job->timer);
    job->timer->was_only_assigned = was_saved;

    /* Forgetting the attempt in a crash could let another begin beyond a limit. */
    const bool must_be_saved =
        !worker->confirms && (queue->flow.settings.rate > 0 || lane_is_limited(job->lane));
    space_emit(space, EVENT_ASSIGNED, job->timer)->ticket =
        must_be_saved ? space->latest_ticket : 0;
    if (worker->confirms)
        job_start_lease(job);
    else
        attempt_begin(job);
}

/* The worker stays first in line unless it is served, or nothing suits it. */
static void serve(struct worker *worker)
{
    struct queue *queue = worker->post.queue;
    struct reach reach;
    worker_reach(worker, &reach);
    const struct lane *lane = lane_next(&reach);
    if (!lane) {
        list_append(&queue->unmatched, &worker->in_line);
        return;
    }
    struct job *job = CONTAINER_OF(heap_first(&lane->jobs), struct job, node);
    if (watch_has_grace(job->timer) && watch_grace(job->timer) <= 0) {
        close_unstarted(job);
    } else if (!fire_into_job(job)) {
        list_remove(&worker->in_line);
        assign(job, worker);
        if (reach.count > 1)
            lane_share_turn(lane, &reach);
        prefetch_after_assigning(lane, job);
    }
}

void assign_one(struct space *space)
{
    struct queue *queue =
        CONTAINER_OF(list_take_first(&space->ready_queues), struct queue, attention);
    if (!queue_can_assign(queue))
        return;
    struct worker *worker = CONTAINER_OF(queue->line.next, struct worker, in_line);
    struct owner *owner = worker->post.owner;
    if (owner->is_closed || owner->is_congested)
        list_append(&owner->resting, &worker->in_line);
    else
        serve(worker);
    queue_reconsider(queue);
}
