#include "daemon/core/state/jobs/prefetch.h"

#define LINE_BYTES 64

static void fetch(const void *object, size_t size)
{
    /* Or gcc would take a function that only prefetches for useless, and drop the calls to it. */
    __asm__ volatile("");
#pragma GCC unroll 8
    for (size_t offset = 0; offset < size; offset += LINE_BYTES)
        __builtin_prefetch((const char *)object + offset);
    __builtin_prefetch((const char *)object + size - 1);
}

static const struct job *job_at(const struct lane *lane, size_t position)
{
    return CONTAINER_OF(lane->jobs.entries[position].node, struct job, node);
}

static void warm(struct lane *lane)
{
    switch (lane->warmth++) {
    case 0:
        __builtin_prefetch(lane->jobs.entries);
        fetch(lane->key, sizeof *lane->key);
        break;
    case 1:
        fetch(job_at(lane, 0), sizeof(struct job));
        break;
    case 2:
        fetch(job_at(lane, 0)->timer, sizeof(struct timer));
        break;
    case 3:
        fetch(job_at(lane, 0)->timer->details, sizeof(struct full_details));
        break;
    case 4:
        fetch(job_at(lane, 0)->timer->details->policy, sizeof(struct policy));
        break;
    default:
        break;
    }
}

static struct lane *lane_at(const struct heap *road, size_t position)
{
    return CONTAINER_OF(road->entries[position].node, struct lane, node);
}

void prefetch_after_assigning(const struct lane *lane, const struct job *job)
{
    struct space *space = lane->queue->space;
    table_prefetch_chain(&space->timers, space->last_assigned_hash);
    space->last_assigned_hash = job->timer->link.hash;
    table_prefetch(&space->timers, space->last_assigned_hash);

    const struct heap *road = &lane->road->lanes;
    if (road->count > HEAP_CHILDREN) {
        for (size_t i = 0; i <= HEAP_CHILDREN; i++)
            warm(lane_at(road, i));
    } else if (lane->jobs.count > 3 && !lane->jobs.is_unsorted) {
        fetch(job_at(lane, 3), sizeof(struct job));
        fetch(job_at(lane, 2)->timer, sizeof(struct timer));
        fetch(job_at(lane, 1)->timer->details, sizeof(struct full_details));
    }
}
