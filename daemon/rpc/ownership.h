/* Keeps a user's timers from whoever is given the same uid later.
 *
 * A user's namespace records its account's name. The name is looked up again at the start, at each
 * new connection and for namespace.list. If it has changed, the namespace is held: nothing in it
 * fires, and only root may use it, until root releases it. A lookup that fails changes nothing.
 *
 * Lookups can be slow, so the server does them on a thread, and answers in the order of asking.
 * A session that needs one rests until all that had been asked by then are answered. */
#pragma once

#include "daemon/rpc/session.h"

/* Asks for the name of the tenant's uid, if it is one that is checked. */
void ownership_check(struct tenant *tenant);
void ownership_check_all(struct service *service);

/* Makes the session rest until the lookups asked so far are answered. */
void ownership_await(struct session *session);

/* The answer to the oldest lookup. `name` is absent if that failed. */
void ownership_resolved(struct service *service, uint32_t uid, struct text name);

/* Counts the lookups that are open as failed, for the sessions that wait, until one is answered. */
void ownership_give_up_waiting(struct service *service);

/* Records the name that was last looked up, once the namespace has timers to keep from others. */
void ownership_record(struct tenant *tenant);

/* Ends the hold, under that name. */
void ownership_release(struct tenant *tenant);
