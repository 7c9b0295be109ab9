/* Namespaces take turns. One is a slice of firing and a slice of requests, each followed by
 * writing.
 *
 * A slice can end in the middle of sending an event. The namespace then does nothing
 * else until that is finished, so every connection sees replies and events in the order in which
 * they happened, while other namespaces are kept waiting no longer than a slice. */
#pragma once

#include "daemon/rpc/service.h"

/* Reads the clocks and works for about half a millisecond at most. True if more is waiting. */
bool turn_pass(struct service *service);

/* Call when the core's `saved_ticket` or `is_failing` has changed. */
void turn_store_changed(struct service *service);

/* From now on it finishes the requests that have begun, but takes no more and fires nothing. */
void turn_stop(struct service *service);

/* Stops without sending another byte, for a host that another may have replaced. It is then not
 * busy. */
void turn_abandon(struct service *service);

/* Closes all sessions, leaving the core as it is. The service must not be busy. Takes NULL. */
void turn_free_service(struct service *service);
