/* A standby's connection to the active host, and the copying of one client's bytes over it. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/fleet/address.h"
#include "daemon/fleet/tls.h"

/* Set the first five members, and make `all` an empty list. */
struct relays {
    struct event_base *base;
    const struct tls_self *tls;
    void *owner;                     /* for the two below, which tell how a dial has ended */
    int (*take_client)(void *owner); /* a descriptor, or -1 if none is waiting any more */
    void (*note_failure)(void *owner, const char *cause);
    struct list all;
    size_t count;
    size_t dialling;
    bool is_winding_down;
};

/* Starts a connection. It may fail at once. */
void relay_dial(struct relays *relays, const struct route *route, const struct leader *leader);

/* Each relay takes no more requests after the line that it is in, and closes once the active host
 * has answered the rest. Its client's leases stand. */
void relay_wind_down(struct relays *relays);

/* The active host sees these as lost links, and not as clients that have left. */
void relay_close_all(struct relays *relays);
