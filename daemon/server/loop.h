/* The event loop: sleeps until a socket, a deadline, the store or a signal needs it. */
#pragma once

#include "daemon/rpc/turn.h"
#include "daemon/store/store.h"

struct event_base;
struct loop;
struct waking;

/* From here on, SIGTERM and SIGINT ask it to stop. NULL, with errno set, on failure. */
struct loop *loop_new(nanos spin);
void loop_free(struct loop *loop);

struct event_base *loop_base(const struct loop *loop);

/* Sets what SIGHUP does, which is otherwise nothing. */
void loop_on_reload(struct loop *loop, void (*reload)(void *context), void *context);

/* Has each pass keep the alarms that wake the machine up to date. */
void loop_use_waking(struct loop *loop, struct waking *waking);

/* For a service whose wall clock is not the kernel's, but runs with boottime. */
void loop_use_own_wall(struct loop *loop);

/* These three are for a caller that runs the loop itself. Each of the first two ends by waiting for
 * events once, and is false if the loop fails. */
bool loop_pass(struct loop *loop, struct service *service, struct store *store);
bool loop_idle(struct loop *loop);
bool loop_must_stop(const struct loop *loop);

/* Serves until it is asked to stop, and then until the requests that have begun are finished.
 * False if the loop itself fails. */
bool loop_serve(struct loop *loop, struct service *service, struct store *store);

/* Once the store is closed: writes what clients have yet to read, giving up after a short while. */
void loop_drain(struct loop *loop, struct service *service);
