/* The listening socket: the one that systemd passes in, or one bound at a path. */
#pragma once

#include <sys/stat.h>
#include <sys/un.h>

#include "proto/fault.h"

struct endpoint {
    int descriptor;
    struct sockaddr_un address;
    bool is_ours; /* bound here, and so removed at the end */
    struct stat file;
};

/* Whether systemd has passed in a socket, which then takes the place of any path. */
bool endpoint_is_inherited(void);

/* A stale socket at `path` is replaced; anything else there is refused. Close it after a failure
 * too. */
bool endpoint_open(struct endpoint *endpoint, const char *path, mode_t mode, struct fault *fault);

/* Harmless unless it is open. */
void endpoint_close(struct endpoint *endpoint);
