/* Coming back to a daemon that was lost. Nothing here waits: connection.c calls it as things
 * happen. */
#pragma once

#include "client/lib/session.h"
#include "proto/nanos.h"

enum presence {
    PRESENT,
    AWAY,      /* there is no socket, and the program polls `alarm` */
    RESTORING, /* a new socket is making the session's requests again, one at a time */
};

struct reconnect {
    unsigned flags; /* of timerd_use_reconnect() */
    enum presence presence;
    int alarm; /* a timerfd that rings at `retry_at`; -1 until it is needed */
    nanos retry_at;
    nanos retry_delay;

    struct session_request *restoring;
    struct buffer line; /* its request; the program's own wait in `output` meanwhile */
    size_t written;
    bool has_taken;  /* a queue has been restored on this socket */
    bool has_missed; /* firings may be missing, since the loss */

    /* What the program has yet to be told, in this order. */
    int64_t failed_until; /* the requests up to this one will get no reply */
    bool owes_away;
    bool owes_reconnected;
};

/* The daemon has hung up. Without reconnecting, that is the end. */
void reconnect_note_loss(struct timerd *timerd);

/* While AWAY: tries to connect, if it is time to. */
void reconnect_try(struct timerd *timerd);

/* While RESTORING: takes the daemon's reply, and makes the next request. */
void reconnect_take_reply(struct timerd *timerd, const struct incoming *reply);

/* Whether the program has yet to be told of a loss or a return; the second takes that message. */
bool reconnect_has_news(const struct timerd *timerd);
bool reconnect_take_news(struct timerd *timerd, struct incoming *news);
