/* What evhttp 2.1 lacks: a limit on connections, a deadline for a whole request, and headers on the
 * refusals that it makes by itself. */
#pragma once

#include <event2/bufferevent.h>

#include "proto/nanos.h"

enum {
    MOST_CONNECTIONS = 64
};

struct connection {
    struct bufferevent *stream; /* NULL in a free place */
    nanos deadline;             /* on CLOCK_MONOTONIC */
};

/* Starts zeroed. */
struct connections {
    struct connection places[MOST_CONNECTIONS];
};

/* For evhttp_set_bevcb(), with a `struct connections`. */
struct bufferevent *connections_admit(struct event_base *base, void *context);

/* Closes those that have ended, or whose deadline is no later than `now`. */
void connections_sweep(struct connections *connections, nanos now);
