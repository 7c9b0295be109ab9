/* All connections and namespaces, and the turns that they take. It knows no socket and no clock of
 * its own: the server gives it both, and so can a test. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/core/requests/core.h"
#include "daemon/rpc/fake_time.h"
#include "daemon/rpc/wire/params.h"
#include "daemon/rpc/wire/spool.h"

#define WAKE_GROUP "timerd-wake"

/* What decides who may set a timer that wakes the machine. */
struct wake_rights {
    int alarm_error; /* the errno with which the kernel refuses the daemon an alarm, or 0 */
    bool has_group;
    uint32_t gid; /* of WAKE_GROUP */
};

struct service_options {
    struct core *core;
    struct zones *zones;
    uint32_t max_connections; /* of one uid */
    int64_t pid;
    uint32_t uid;                          /* the daemon's own */
    nanos fake_time;                       /* the Unix time at which it starts; 0 for real time */
    const struct wake_rights *wake_rights; /* NULL if it never wakes the machine */
    const struct space_key *only_space;    /* if not NULL, the namespace of every connection */
    /* A durable timer's events wait for their commit, and nothing leaves in place of a commit
     * that fails. */
    bool holds_events;
    void *context; /* for the calls below */
    void (*read_clocks)(void *context, struct readings *kernel);
    const char *(*store_failure)(void *context); /* asked only while the core's store is failing */
    void (*log)(const char *change);             /* may be NULL. It must keep every line */
    /* May be NULL. Begins a lookup for ownership_resolved; false if it cannot. */
    bool (*look_up_account)(void *context, uint32_t uid);
    /* May be NULL. Appends members to the result of daemon.info. */
    void (*describe)(void *context, struct buffer *out);
};

/* Of accounts' names. See ownership.h. */
struct lookups {
    uint64_t asked;
    uint64_t answered;
    bool are_stuck;
    struct list waiting; /* sessions, by `parked` */
};

struct service {
    struct service_options options;
    struct readings started;
    struct table accounts;     /* by uid */
    size_t buffered;           /* by all of them */
    struct quota buffer_quota; /* the part of that which counts toward --max-total-memory */
    struct list tenants;
    struct list ready;   /* tenants with work, the next to have a turn first */
    struct list resting; /* tenants with work that have had a turn in this pass */
    struct list sessions;
    struct list holding;      /* sessions whose output waits for a commit */
    struct spool held_leases; /* of jobs whose assignments wait for a commit, oldest first */
    uint64_t wanted_ticket;   /* the latest that a reply waits for */
    bool is_stopping;
    uint64_t fired; /* in all namespaces */
    struct fake_time fake_time;
    struct lookups lookups;

    struct readings kernel; /* as last read, even under fake time */
    nanos next_reading_by;  /* on the real monotonic clock; a much later one means a stall */
    nanos slice_end;        /* by service_pace */
    size_t effort;          /* since the clocks were last read */
    const struct method *last_method;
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

/* The kernel's reading at which the service has work, or NEVER. */
nanos service_deadline(const struct service *service, enum kernel_clock clock);

/* The real monotonic clock, as last read. It times the daemon's own work. */
static inline nanos service_pace(const struct service *service)
{
    return service->kernel.of[KERNEL_MONOTONIC];
}

/* The rest is for rpc's own files. */

/* Why saving fails, or NULL while it works. */
const char *service_store_failure(const struct service *service);

void service_read_clocks(struct service *service);

/* Whether output that relies on this commit must still wait for it. */
static inline bool service_awaits(const struct service *service, uint64_t ticket)
{
    const struct unsaved *unsaved = &service->options.core->unsaved;
    return ticket > unsaved->saved_ticket &&
           (!unsaved->is_failing || service->options.holds_events);
}

static inline void service_want_ticket(struct service *service, uint64_t ticket)
{
    if (ticket > service->wanted_ticket)
        service->wanted_ticket = ticket;
}

/* Effort is a rough cost, which only decides how often the clocks are read. */
enum effort {
    EFFORT_MATCH = 1,
    EFFORT_STEP = 4,
    EFFORT_SYSTEM_CALL = 32,
    EFFORT_PER_READING = 64,
    BYTES_PER_EFFORT = 128,
    PARSED_BYTES_PER_EFFORT = 16,
};

/* False once the slice is used up. */
static inline bool service_spend(struct service *service, size_t effort)
{
    service->effort += effort;
    if (service->effort >= EFFORT_PER_READING || service->options.core->has_toiled)
        service_read_clocks(service);
    return service_pace(service) < service->slice_end;
}
