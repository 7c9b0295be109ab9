/* The queues that a worker takes, and the runs that it has from them. */
#pragma once

#include "client/runner/lease.h"
#include "client/runner/supervisor.h"

struct worker_queue {
    const char *name;
    enum run_kind kind;
    int64_t places;   /* how many may run at once */
    int64_t prefetch; /* as last asked of this connection; -1 at first */
    int64_t take_request;
    nanos take_at; /* 0 until this connection has had a refusal that may pass */
};

struct worker {
    const struct work *work;
    struct worker_queue queues[2];
    size_t queue_count;
    struct lease_holder holder;
    struct run *runs; /* oldest first */
    struct relays relays;
    struct phrase last_refusal;
    struct phrase account; /* its name at the start; empty if commands do not depend on it */
};

void worker_start(struct worker *worker, const struct work *work);
void worker_end(struct worker *worker);

/* Call it whenever the connection may have changed. NULL is a daemon that is away. */
void worker_use(struct worker *worker, struct timerd *timerd);

/* Anything but STATUS_DONE means that the worker cannot go on. */
enum status worker_hear(struct worker *worker, const struct timerd_event *event);

int64_t worker_count_running(const struct worker *worker);

/* The steps of a worker's loop. Each lowers `*wake` as it needs. */
void worker_tend_runs(struct worker *worker, bool must_end, nanos *wake);
void worker_start_runs(struct worker *worker);
void worker_tell_daemon(struct worker *worker, nanos *wake);
