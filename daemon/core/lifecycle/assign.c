#include "daemon/core/lifecycle/assign.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/close.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"

/* Whether forgetting the attempt in a crash could let another begin beyond a limit. */
static bool counts_toward_limit(const struct job *job)
{
    const struct queue_settings limits = queue_settings_in_force(job_queue(job));
    return limits.concurrency > 0 || limits.rate > 0 ||
           (limits.key_concurrency > 0 && job->lane->key->assigned > 0);
}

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

    const bool must_be_saved = !worker->confirms &&
                               (queue->is_kept || job->lane->key->assigned > 0) &&
                               counts_toward_limit(job);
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
    const struct lane *lane = lane_next(queue, worker->roads, worker->road_count);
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
    }
}

bool assign_one(struct space *space)
{
    if (list_is_empty(&space->ready_queues))
        return false;
    struct queue *queue =
        CONTAINER_OF(list_take_first(&space->ready_queues), struct queue, attention);
    if (!queue_can_assign(queue))
        return true;
    struct worker *worker = CONTAINER_OF(queue->line.next, struct worker, in_line);
    struct owner *owner = worker->post.owner;
    if (owner->is_closed || owner->is_congested)
        list_append(&owner->resting, &worker->in_line);
    else if (owner->is_silent && queue->responsive > 0)
        list_append(&queue->bench, &worker->in_line);
    else
        serve(worker);
    queue_reconsider(queue);
    return true;
}
