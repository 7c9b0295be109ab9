/* Where this host's clients arrive. Each is served here, joined to the active host, or after a wait
 * told why neither can be. */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/fleet/tls.h"
#include "daemon/rpc/service.h"

struct router;

/* Borrows the listening descriptor and the outlook. NULL on failure. */
struct router *router_new(struct event_base *base, const struct tls_self *tls, int descriptor,
                          const struct outlook *outlook, uint32_t max_connections);

/* Takes NULL. */
void router_free(struct router *router);

/* Call when the outlook may have changed, with this host's service, or NULL for none. */
void router_reconsider(struct router *router, struct service *service);

/* Takes no more clients, and lets those that are relayed have the replies that they wait for. The
 * loop must then go on until it has wound down, which it does within a few seconds. */
void router_wind_down(struct router *router);
bool router_has_wound_down(const struct router *router);
