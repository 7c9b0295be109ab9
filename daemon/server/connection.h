/* A client's socket, as the transport of a session. */
#pragma once

#include "daemon/rpc/service.h"

struct event_base;

/* Takes over the descriptor. If the client cannot be served, it is told why. */
void connection_open(struct event_base *base, struct service *service, int descriptor);

/* Sends the error and closes the descriptor. */
void connection_refuse(int descriptor, const struct fault *fault);
