/* Accepts connections from other hosts, for as long as this one runs.
 *
 * A caller names its key and what it wants: a session of one tenure, or only to see that this host
 * answers. The handshake is held back until the key is on the roster and, for a session, until that
 * tenure serves. So a host that has only just joined or been elected causes a wait, not a failure.
 */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/rpc/service.h"

struct acceptor;

/* Borrows all four. The election is asked for a fresh roster when a key is unknown. NULL if out of
 * memory. */
struct acceptor *acceptor_new(struct event_base *base, const struct tls_self *tls,
                              const struct outlook *outlook, struct election *election);

/* Sessions go on without it. Takes NULL. */
void acceptor_free(struct acceptor *acceptor);

/* Takes over a listening descriptor, in place of any other. False, with errno set, on failure. */
bool acceptor_listen(struct acceptor *acceptor, int descriptor);

/* Call when the outlook may have changed, with the service of its tenure, or NULL for none. */
void acceptor_reconsider(struct acceptor *acceptor, struct service *service);
