/* The active host's door for standbys: each connection that has the key becomes a session. */
#pragma once

#include "daemon/fleet/tls.h"
#include "daemon/rpc/service.h"

struct gate;

/* Borrows the listening descriptor and the key. NULL on failure. */
struct gate *gate_new(struct event_base *base, SSL_CTX *context, struct service *service,
                      int descriptor, const unsigned char *key);

/* Sessions go on without it. Takes NULL. */
void gate_free(struct gate *gate);
