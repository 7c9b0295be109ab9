/* The event loop: sleeps until a socket, a deadline, the store or a signal needs it. */
#pragma once

#include "daemon/rpc/turn.h"
#include "daemon/store/store.h"

struct event_base;
struct loop;

/* From here on, SIGTERM and SIGINT ask it to stop. NULL, with errno set, on failure. */
struct loop *loop_new(nanos spin);
void loop_free(struct loop *loop);

struct event_base *loop_base(const struct loop *loop);

/* Serves until it is asked to stop, and then until the requests that have begun are finished.
 * False if the loop itself fails. */
bool loop_serve(struct loop *loop, struct service *service, struct store *store);

/* Once the store is closed: writes what clients have yet to read, giving up after a short while. */
void loop_drain(struct loop *loop, struct service *service);
