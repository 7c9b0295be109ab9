/* The event loop: sleeps until a socket, a deadline, the store or a signal needs it. */
#pragma once

#include "daemon/rpc/turn.h"
#include "daemon/server/alarms.h"
#include "daemon/store/store.h"

#define LOOP_SIGNAL_COUNT 3

struct loop {
    struct event_base *base;
    bool must_stop;

    /* For the caller to set. */
    void (*reload)(void *context); /* what SIGHUP does; NULL for nothing */
    void *context;
    struct waking *waking; /* if not NULL, each pass keeps its alarms up to date */
    bool has_own_wall; /* the service's wall clock is not the kernel's, but runs with boottime */

    struct alarm alarms[KERNEL_CLOCK_COUNT];
    struct event *signals[LOOP_SIGNAL_COUNT];
    nanos spin;
    nanos watchdog_period; /* 0 for none */
    nanos next_watchdog;   /* the kernel's monotonic reading */
    uint64_t memory_peak;  /* see process_return_memory */
    /* The store's state, as the service was last told it. */
    uint64_t saved_ticket;
    bool is_failing;
};

/* From here on, SIGTERM and SIGINT ask it to stop. NULL, with errno set, on failure. */
struct loop *loop_new(nanos spin);
void loop_free(struct loop *loop);

/* These two are for a caller that runs the loop itself. Each ends by waiting for events once, and
 * is false if the loop fails. */
bool loop_pass(struct loop *loop, struct service *service, struct store *store);
bool loop_idle(struct loop *loop);

/* Serves until it is asked to stop, and then until the requests that have begun are finished.
 * False if the loop itself fails. */
bool loop_serve(struct loop *loop, struct service *service, struct store *store);

/* Once the store is closed: writes what clients have yet to read, giving up after a short while. */
void loop_drain(struct loop *loop, struct service *service);
