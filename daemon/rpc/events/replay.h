/* Sends remembered firings to a new subscription, in its connection's own steps, so that the rest
 * of the namespace goes on. Live events for that connection are postponed until the end.
 *
 * A namespace does one replay at a time. Whatever is kept for its sake is bounded: beyond that it
 * is urgent, and nothing else may happen in the namespace until it has ended. */
#pragma once

#include "daemon/rpc/events/recent.h"
#include "daemon/rpc/events/subscriptions.h"

struct replay {
    struct recent *recent;
    struct list waiting; /* sessions that want to be next, by `parked` */

    struct session *session; /* NULL while there is none to do */
    struct subscription *subscription;
    nanos since;
    uint64_t after_serial;
    struct recent_cursor cursor;
    struct buffer line;

    bool has_firing;
    struct fired fired;
    struct own_walk walk;
    bool is_wanted;
    bool was_sent; /* already, for another subscription of the connection */
};

void replay_init(struct replay *replay, struct recent *recent);

/* Asks for the firings after `after_serial` whose time is `since` or later. */
void replay_begin(struct replay *replay, struct subscription *subscription, uint64_t after_serial,
                  nanos since);

/* There must be one in progress. */
void replay_step(struct replay *replay);
bool replay_is_urgent(const struct replay *replay);
