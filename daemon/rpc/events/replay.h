/* Sends remembered firings to a new subscription. Nothing else may happen in the namespace until it
 * ends, which is what keeps them ahead of live ones. */
#pragma once

#include "daemon/rpc/events/recent.h"
#include "daemon/rpc/events/subscriptions.h"

struct replay {
    struct subscription *subscription; /* NULL while there is none to do */
    const struct subscriptions *all;
    nanos since;
    uint64_t after_serial;
    struct recent_cursor cursor;
    struct remembered firing;
    struct audience audience;
    bool has_firing;
    bool is_wanted;
    bool was_sent; /* already, for another subscription of the connection */
};

/* Asks for the firings after `after_serial` whose time is `since` or later. */
void replay_begin(struct replay *replay, struct subscription *subscription,
                  const struct subscriptions *all, const struct recent *recent,
                  uint64_t after_serial, nanos since);

/* False once it has ended. */
bool replay_step(struct replay *replay);
