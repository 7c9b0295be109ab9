/* Where this host's clients arrive. Each is served here, joined to the active host, or after a wait
 * told why neither can be. */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/fleet/tls.h"
#include "daemon/rpc/service.h"

struct router;

/* Borrows the listening descriptor and the outlook. NULL on failure. */
struct router *router_new(struct event_base *base, SSL_CTX *context, int descriptor,
                          const struct outlook *outlook, uint32_t max_connections);

/* Takes NULL. */
void router_free(struct router *router);

/* Call when the outlook may have changed. */
void router_reconsider(struct router *router);

/* Gives this host's service, or NULL when it has none. */
void router_serve(struct router *router, struct service *service);
