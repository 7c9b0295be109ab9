/* Where this host's clients arrive. Each is served here, joined to the active host, or after a wait
 * told why neither can be. */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/fleet/tls.h"
#include "daemon/rpc/service.h"

struct lobby;

/* Borrows the listening descriptor and the standing. NULL on failure. */
struct lobby *lobby_new(struct event_base *base, SSL_CTX *context, int descriptor,
                        const struct standing *standing, uint32_t max_connections);

/* Takes NULL. */
void lobby_free(struct lobby *lobby);

/* Call when the standing may have changed. */
void lobby_reconsider(struct lobby *lobby);

/* Gives this host's service, or NULL when it has none. */
void lobby_serve(struct lobby *lobby, struct service *service);
