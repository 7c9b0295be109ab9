/* Lines from the daemon, and the events that they become. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

struct timerd;

/* The library's own events take the way of the daemon's, as notifications with these methods. */
#define METHOD_AWAY "libtimerd.away"
#define METHOD_RECONNECTED "libtimerd.reconnected"

/* One line, taken apart. */
struct incoming {
    struct text line;
    struct text method; /* quoted; absent in a reply */
    struct text body;   /* the params, result or error */
    bool is_error;
    int64_t request; /* 0 in a notification */
};

/* False if the line is no JSON-RPC reply or notification. Leaves `request` 0. */
bool incoming_parse(struct text line, struct incoming *incoming);

/* Fills `timerd->event`; false if out of memory. */
bool incoming_to_event(struct timerd *timerd, const struct incoming *incoming);
