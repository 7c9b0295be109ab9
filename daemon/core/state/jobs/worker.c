#include "daemon/core/state/jobs/worker.h"

#include <stdlib.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/owner.h"

/* Only workers can drain a full namespace. So within both of these counts, none is refused. */
#define ASSURED_WORKERS_PER_OWNER 8
#define ASSURED_WORKERS_PER_SPACE 1024

void worker_reconsider(struct worker *worker)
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
    host_release(queue->space, worker->host);
    quota_free(&queue->space->quota, worker, sizeof *worker);
    queue_unpin(queue);
}

void worker_give_job(struct worker *worker, struct job *job)
{
    job->worker = worker;
    list_append(&worker->jobs, &job->with_worker);
    worker->job_count++;
    worker_reconsider(worker);
}

void worker_take_back_job(struct worker *worker, struct job *job)
{
    job->worker = NULL;
    list_remove(&job->with_worker);
    worker->job_count--;
    worker_reconsider(worker);
}

void worker_reach(const struct worker *worker, struct reach *reach)
{
    const struct queue *queue = worker->post.queue;
    const bool is_silent = worker->post.owner->is_silent;
    reach->count = 0;
    if (queue->unlabelled && !(is_silent && queue->responsive > 0))
        reach->roads[reach->count++] = queue->unlabelled;
    for (size_t i = 0; i < worker->road_count; i++)
        if (!(is_silent && worker->roads[i]->responsive > 0))
            reach->roads[reach->count++] = worker->roads[i];
}

/* Counts it in its queue and its roads, with a `change` of 1, or out of them with -1. */
static void tally(const struct worker *worker, int change)
{
    struct queue *queue = worker->post.queue;
    const uint32_t taking = worker->prefetch > 0 ? (uint32_t)change : 0;
    const uint32_t responsive = worker->post.owner->is_silent ? 0 : taking;
    queue->workers += taking;
    queue->responsive += responsive;
    for (size_t i = 0; i < worker->road_count; i++) {
        worker->roads[i]->workers += taking;
        worker->roads[i]->responsive += responsive;
    }
}

/* Ends a change to its order or its silence, which may alter what any worker can reach. */
static void tally_again(struct worker *worker)
{
    struct queue *queue = worker->post.queue;
    tally(worker, 1);
    list_append_all(&queue->line, &queue->unmatched);
    queue_reconsider(queue);
    worker_reconsider(worker);
}

static void drop_roads(struct queue *queue, struct road **roads, size_t count, size_t room)
{
    for (size_t i = 0; i < count; i++)
        lane_unpin_road(queue, roads[i]);
    quota_free(&queue->space->quota, roads, room * sizeof(struct road *));
}

static bool set_labels(struct worker *worker, const struct order *order, struct fault *fault)
{
    struct queue *queue = worker->post.queue;
    const size_t count = order->prefetch > 0 ? order->label_count + (order->host.bytes != NULL) : 0;
    struct road **roads =
        count > 0 ? quota_allocate(&queue->space->quota, count * sizeof(struct road *), fault)
                  : NULL;
    if (count > 0 && !roads)
        return false;
    for (size_t i = 0; i < count; i++) {
        roads[i] =
            lane_pin_road(queue, i < order->label_count ? order->labels[i] : order->host, fault);
        if (!roads[i]) {
            drop_roads(queue, roads, i, count);
            return false;
        }
    }
    drop_roads(queue, worker->roads, worker->road_count, worker->road_count);
    worker->roads = roads;
    worker->road_count = (uint8_t)count;
    return true;
}

void worker_set_silent(struct owner *owner, bool silent)
{
    if (owner->is_silent == silent)
        return;
    LIST_FOR_EACH (link, &owner->workers)
        tally(CONTAINER_OF(link, struct worker, owned), -1);
    owner->is_silent = silent;
    LIST_FOR_EACH (link, &owner->workers)
        tally_again(CONTAINER_OF(link, struct worker, owned));
}

static struct worker *find_or_make(struct post post, struct fault *fault)
{
    struct space *space = post.queue->space;
    const struct table_key key =
        table_key(&space->workers, (struct text){(const char *)&post, sizeof post});
    struct worker *worker = table_lookup(&space->workers, key);
    if (worker)
        return worker;
    worker = quota_allocate(&space->quota, sizeof *worker, fault);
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

static bool change_order(struct worker *worker, const struct order *order, struct fault *fault)
{
    tally(worker, -1);
    const bool is_changed = set_labels(worker, order, fault);
    if (is_changed) {
        const char *old_host = worker->host;
        worker->host = host_hold(worker->post.queue->space, order->host);
        host_release(worker->post.queue->space, old_host);
        worker->confirms = order->confirms;
        worker->prefetch = order->prefetch;
    }
    tally_again(worker);
    return is_changed;
}

static bool take_from(struct post post, const struct order *order, struct fault *fault)
{
    struct worker *worker = find_or_make(post, fault);
    return worker ? change_order(worker, order, fault) : order->prefetch == 0;
}

void worker_stop(struct worker *worker)
{
    change_order(worker, &(struct order){0}, NULL);
}

void worker_adopt_job(struct owner *owner, struct job *job)
{
    struct fault unused;
    const struct quota_trial trial = quota_begin_trial(&owner->space->quota);
    struct worker *worker = find_or_make((struct post){owner, job_queue(job)}, &unused);
    quota_end_trial(&owner->space->quota, trial);
    if (worker)
        worker_give_job(worker, job);
}

void worker_destroy(void *worker)
{
    free(((struct worker *)worker)->roads);
    free(worker);
}

static bool is_assured_a_worker(const struct owner *owner)
{
    int workers = 0;
    LIST_FOR_EACH (link, &owner->workers)
        if (++workers == ASSURED_WORKERS_PER_OWNER)
            return false;
    return owner->space->workers.count < ASSURED_WORKERS_PER_SPACE;
}

bool worker_take(struct owner *owner, struct text name, const struct order *order,
                 uint64_t *waiting, struct fault *fault)
{
    struct space *space = owner->space;
    *waiting = 0;
    owner->confirms |= order->confirms;
    if (order->prefetch == 0 && !table_find(&space->queues, name))
        return true;
    space->core->memory.waived = is_assured_a_worker(owner);
    struct queue *queue = queue_pin(space, name, fault);
    const bool is_taken = queue && take_from((struct post){owner, queue}, order, fault);
    space->core->memory.waived = false;
    if (queue) {
        *waiting = queue_waiting(queue);
        queue_unpin(queue);
    }
    return is_taken;
}
