/* A standby's connection to the active host, and the copying of one client's bytes over it. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/fleet/address.h"
#include "daemon/fleet/tls.h"

/* Set the first five members, and call relay_init. */
struct relays {
    struct event_base *base;
    SSL_CTX *context;
    void *owner;                     /* for the two below, which tell how a dial has ended */
    int (*take_client)(void *owner); /* a descriptor, or -1 if none is waiting any more */
    void (*note_failure)(void *owner, const char *cause);
    struct list all;
    size_t count;
    size_t dialling;
};

void relay_init(struct relays *relays);

/* Starts a connection. It may fail at once. */
void relay_dial(struct relays *relays, const struct route *route, const unsigned char *key);

/* The active host sees these as lost links, and not as clients that have left. */
void relay_close_all(struct relays *relays);
