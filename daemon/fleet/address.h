/* HOST:PORT, and the TCP sockets between hosts. Looking a name up blocks. */
#pragma once

#include <sys/socket.h>

#include "daemon/store/postgres/members.h"

#define MOST_ROUTES 4

/* What an address resolves to. */
struct routes {
    size_t count;
    struct route {
        struct sockaddr_storage address;
        socklen_t length;
    } of[MOST_ROUTES];
};

/* Checks only the form. */
bool address_check(const char *address, struct fault *fault);

bool address_resolve(const char *address, struct routes *routes, struct fault *fault);

/* A free port beside our end of the socket `database`, or on loopback if that is not TCP. */
void address_beside(int database, char address[static ADDRESS_BYTES]);

/* Gives the descriptor, and the numbers to which it is bound; or -1. */
int address_listen(const char *address, char bound[static ADDRESS_BYTES], struct fault *fault);

/* Where other hosts can reach what is bound there. For a wildcard that is our end of the socket
 * `database`, or else this host's only address. It refuses to guess among several. */
bool address_advertise(const char *bound, int database, char reachable[static ADDRESS_BYTES],
                       struct fault *fault);

/* Begins a tuned connection that never blocks. -1, with errno set, on failure. */
int address_connect(const struct route *route);

/* Sets a connection up for small messages, and to notice a cut link while it is idle. */
void address_tune(int descriptor);

/* Whether the other end has long acknowledged nothing that was sent. Ask every second or so. */
bool address_is_cut(int descriptor);
