/* All connections and namespaces, and the turns that they take. It knows no socket and no clock of
 * its own: the server gives it both, and so can a test. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/core/core.h"
#include "daemon/rpc/wire/params.h"

struct service_options {
    struct core *core;
    struct zones *zones;
    uint32_t max_connections; /* of one uid */
    int64_t pid;
    void *context; /* for the two below */
    void (*read_clocks)(void *context, struct readings *kernel);
    const char *(*store_failure)(void *context); /* asked only while the core's store is failing */
};

struct service {
    struct service_options options;
    struct readings started;
    struct table accounts; /* by uid */
    struct list tenants;
    struct list ready;   /* tenants with work, the next to have a turn first */
    struct list resting; /* tenants with work that have had a turn in this pass */
    struct list sessions;
    struct list holding;    /* sessions whose output waits for a commit */
    uint64_t wanted_ticket; /* the latest that a reply waits for */
    bool is_stopping;

    nanos slice_end; /* on monotonic */
    size_t effort;   /* since the clocks were last read */
    struct request request;
    struct arguments arguments;
};

/* NULL if out of memory. */
struct service *service_new(const struct service_options *options);

static inline bool service_is_busy(const struct service *service)
{
    return !list_is_empty(&service->ready) || !list_is_empty(&service->resting);
}

bool service_has_output(const struct service *service);

/* The rest is for rpc's own files. */

/* Why saving fails, or NULL while it works. */
const char *service_store_failure(const struct service *service);

void service_read_clocks(struct service *service);

/* Effort is a rough cost, which only decides how often the clocks are read. */
enum effort {
    EFFORT_MATCH = 1,
    EFFORT_STEP = 4,
    EFFORT_SYSTEM_CALL = 32,
    EFFORT_PER_READING = 64,
    BYTES_PER_EFFORT = 128,
};

/* False once the slice is used up. */
static inline bool service_spend(struct service *service, size_t effort)
{
    service->effort += effort;
    if (service->effort >= EFFORT_PER_READING)
        service_read_clocks(service);
    return core_now(service->options.core, KERNEL_MONOTONIC) < service->slice_end;
}
