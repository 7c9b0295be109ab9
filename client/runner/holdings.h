/* The queues that a worker takes, and the runs that it has from them. */
#pragma once

#include "client/runner/claim.h"
#include "client/runner/supervisor.h"

struct holdings_queue {
    const char *name;
    enum run_kind kind;
    int64_t places;   /* how many may run at once */
    int64_t prefetch; /* as last asked of this connection */
    int64_t take_request;
    nanos take_at; /* 0 until this connection has had a refusal that may pass */
};

struct holdings {
    const struct work *work;
    struct holdings_queue queues[2];
    size_t queue_count;
    struct claimant claimant;
    struct run *runs; /* oldest first */
    struct relays relays;
};

void holdings_start(struct holdings *holdings, const struct work *work);
void holdings_end(struct holdings *holdings);

/* Call it whenever the connection may have changed. NULL is a daemon that is away. */
void holdings_use(struct holdings *holdings, struct timerd *timerd);

/* Anything but STATUS_DONE means that the worker cannot go on. */
enum status holdings_hear(struct holdings *holdings, const struct timerd_event *event);

int64_t holdings_count_running(const struct holdings *holdings);

/* The steps of a worker's loop. Each lowers `*wake` as it needs. */
void holdings_tend_runs(struct holdings *holdings, bool must_end, nanos *wake);
void holdings_start_runs(struct holdings *holdings);
void holdings_tell_daemon(struct holdings *holdings, nanos *wake);
