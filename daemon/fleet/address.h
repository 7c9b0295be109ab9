/* HOST:PORT, and the TCP sockets between hosts. Looking a name up blocks. */
#pragma once

#include <sys/socket.h>

#include "daemon/store/postgres/seat.h"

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

/* Listens on `address`, or if that is NULL on a free port beside our end of the socket `database`.
 * Gives the descriptor and where others can reach it, or -1. */
int address_listen(const char *address, int database, char reachable[static ADDRESS_BYTES],
                   struct fault *fault);

/* Sets a connection up for small messages, and to notice a cut link while it is idle. */
void address_tune(int descriptor);

/* Whether the other end has long acknowledged nothing that was sent. Ask every second or so. */
bool address_is_cut(int descriptor);
