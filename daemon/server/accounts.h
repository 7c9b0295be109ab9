/* Looks up the names of uids for rpc/ownership.h. A name service can wait for the network, so a
 * thread asks it, between two pipes. The thread starts with the first lookup. */
#pragma once

#include "daemon/rpc/service.h"

struct event_base;

/* Start with {.base = ...}, and set `service` before the first lookup. */
struct accounts {
    struct event_base *base;
    struct service *service;
    struct event *answers; /* NULL until the thread has started */
    struct event *patience;
    int questions;
};

/* False if it cannot be asked. */
bool accounts_look_up(struct accounts *accounts, uint32_t uid);

/* Does not wait for the thread, which ends after its lookup. */
void accounts_close(struct accounts *accounts);
