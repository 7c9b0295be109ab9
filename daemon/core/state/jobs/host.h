/* The names of workers' hosts. A namespace keeps each once, however many runs name it. */
#pragma once

#include "daemon/core/state/space.h"

struct host {
    struct table_link link;
    uint64_t holds;
    char name[];
};

/* A copy of the name that ends in a NUL, charged whatever the limits. NULL if the name is absent,
 * or if out of memory. */
const char *host_hold(struct space *space, struct text name);

/* These take what host_hold gave, even NULL. */
const char *host_hold_again(const char *name);
void host_release(struct space *space, const char *name);
