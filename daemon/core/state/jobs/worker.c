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

static void drop_roads(struct queue *queue, struct road **roads, size_t count, size_t room)
{
    for (size_t i = 0; i < count; i++) {
        roads[i]->workers--;
        lane_unpin_road(queue, roads[i]);
    }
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
        roads[i]->workers++;
    }
    drop_roads(queue, worker->roads, worker->road_count, worker->road_count);
    worker->roads = roads;
    worker->road_count = (uint8_t)count;
    if (count > 0) {
        list_append_all(&queue->line, &queue->unmatched);
        queue_reconsider(queue);
    }
    return true;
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
    worker_reconsider(worker);
}

void worker_set_silent(struct owner *owner, bool silent)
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
            worker_reconsider(worker);
        }
    }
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

static bool take_from(struct post post, const struct order *order, struct fault *fault)
{
    struct worker *worker = find_or_make(post, fault);
    if (!worker)
        return order->prefetch == 0;
    if (!set_labels(worker, order, fault)) {
        worker_reconsider(worker);
        return false;
    }
    const char *old_host = worker->host;
    worker->host = host_hold(post.queue->space, order->host);
    host_release(post.queue->space, old_host);
    worker->confirms = order->confirms;
    set_prefetch(worker, order->prefetch);
    return true;
}

void worker_stop(struct worker *worker)
{
    set_labels(worker, &(struct order){0}, NULL);
    set_prefetch(worker, 0);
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
