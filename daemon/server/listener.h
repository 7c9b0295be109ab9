/* Accepts connections, and turns them away with a reason when descriptors run out. */
#pragma once

#include "daemon/rpc/service.h"

struct event_base;
struct listener;

/* Borrows the listening descriptor. NULL, with errno set, on failure. */
struct listener *listener_new(struct event_base *base, struct service *service, int descriptor);
void listener_free(struct listener *listener);
