#include "daemon/core/state/jobs/worker.h"

#include "daemon/core/state/core.h"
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

static bool take_from(struct post post, uint32_t prefetch, struct fault *fault)
{
    struct table *workers = &post.owner->space->workers;
    const struct table_key key =
        table_key(workers, (struct text){(const char *)&post, sizeof post});
    struct worker *worker = table_lookup(workers, key);
    if (!worker && prefetch > 0)
        worker = worker_new(key, post, fault);
    if (worker)
        set_prefetch(worker, prefetch);
    return worker || prefetch == 0;
}

void worker_stop(struct worker *worker)
{
    set_prefetch(worker, 0);
}

static bool is_assured_a_worker(const struct owner *owner)
{
    int workers = 0;
    LIST_FOR_EACH (link, &owner->workers)
        if (++workers == ASSURED_WORKERS_PER_OWNER)
            return false;
    return owner->space->workers.count < ASSURED_WORKERS_PER_SPACE;
}

bool worker_take(struct owner *owner, struct text name, uint32_t prefetch, uint64_t *waiting,
                 struct fault *fault)
{
    struct space *space = owner->space;
    *waiting = 0;
    if (prefetch == 0 && !table_find(&space->queues, name))
        return true;
    space->core->memory.waived = is_assured_a_worker(owner);
    struct queue *queue = queue_pin(space, name, fault);
    const bool is_taken = queue && take_from((struct post){owner, queue}, prefetch, fault);
    space->core->memory.waived = false;
    if (queue) {
        *waiting = queue_waiting(queue);
        queue_unpin(queue);
    }
    return is_taken;
}
