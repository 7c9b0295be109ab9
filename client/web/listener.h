/* The socket that the web page is served on, which no other machine can reach. */
#pragma once

#include "client/common/format.h"
#include "client/common/output.h"

struct listener {
    int fd;
    const char *path;   /* of a Unix socket; else NULL */
    struct phrase host; /* as in a URL: "127.0.0.1", "[::1]" or "localhost" */
    uint16_t port;      /* 0 for a Unix socket */
};

/* `address` is a loopback address with a port, a port alone, or a path. Complains of a failure. */
enum status listener_open(struct listener *listener, const char *address);
void listener_free(struct listener *listener);
