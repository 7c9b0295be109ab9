/* One namespace's turn: a slice of firing and a slice of requests, each followed by writing.
 *
 * A slice can end in the middle of sending an event or a replay. The namespace then does nothing
 * else until that is finished, so every connection sees replies and events in the order in which
 * they happened, while other namespaces are kept waiting no longer than a slice. */
#pragma once

#include "daemon/rpc/tenant.h"

/* True if it has more to do at once. */
bool turn_take(struct tenant *tenant);
