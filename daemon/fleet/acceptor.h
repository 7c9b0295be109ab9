/* Accepts standbys' connections on the active host. Each that has the key becomes a session. */
#pragma once

#include "daemon/fleet/tls.h"
#include "daemon/rpc/service.h"

struct acceptor;

/* Borrows the listening descriptor and the key. NULL on failure. */
struct acceptor *acceptor_new(struct event_base *base, SSL_CTX *context, struct service *service,
                              int descriptor, const unsigned char *key);

/* Sessions go on without it. Takes NULL. */
void acceptor_free(struct acceptor *acceptor);
