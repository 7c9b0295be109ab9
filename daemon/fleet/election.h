/* This host's part in the election. A thread of its own talks to the database, since connecting
 * blocks, and gives the event loop an outlook: this host's role, the leader, and the members. */
#pragma once

#include "daemon/fleet/settings.h"
#include "daemon/fleet/tls.h"

enum role {
    ROLE_JOINING,
    ROLE_STANDBY,
    ROLE_ELECTED,
    ROLE_TROUBLED, /* it cannot take part just now, and keeps trying */
    ROLE_REFUSED,  /* it never could, or is too old for the schema, and has given up */
};

/* Starts zeroed. Free its roster. */
struct outlook {
    enum role role;
    struct fault trouble; /* the latest reason for losing the seat or the database */
    struct leader leader; /* as last seen */
    bool is_led;          /* the leader still holds the seat */
    struct routes routes; /* to the leader, if that is another host */
    struct roster roster;
    /* While elected: */
    nanos lead;     /* of the database's clock, over this host's CLOCK_BOOTTIME */
    nanos deadline; /* the boottime from which another host may take over */
    struct request_counts requests;
    bool must_yield; /* it is out of reach or short of memory, and another member is ready */
};

struct election;

/* Borrows both. NULL, with errno set, on failure. */
struct election *election_start(const struct settings *settings, const struct tls_self *tls);

/* Leaves the fleet, and gives up the seat if it is held. Takes NULL. */
void election_stop(struct election *election);

/* Becomes readable when the outlook changes, until election_read. */
int election_descriptor(const struct election *election);
void election_read(struct election *election, struct outlook *outlook);

/* A socket on which this host has begun to listen for others, for the caller to close; or -1. */
int election_take_listener(struct election *election);

/* The loop asks for each heartbeat, so that a stuck one loses the seat. With no condition, the last
 * one is sent again. */
void election_beat(struct election *election, const struct condition *condition);

/* While elected, has requests_fetch run. The outlook then changes, and the second call gives the
 * rows, for PQclear. Until then it gives NULL. */
void election_ask_for_requests(struct election *election);
PGresult *election_take_requests(struct election *election);

/* Gives the seat up, if this tenure still has it, and gives others a head start. Trouble that
 * `is_lasting` would meet the next tenure too, so clients are told of it meanwhile. */
void election_resign(struct election *election, const struct leader *leader,
                     const struct fault *trouble, bool is_lasting);
