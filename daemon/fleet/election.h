/* This host's part in the election. A thread of its own talks to the database, since connecting
 * blocks, and tells the event loop where the host stands. */
#pragma once

#include "daemon/fleet/address.h"
#include "daemon/fleet/settings.h"

enum role {
    ROLE_JOINING,
    ROLE_STANDBY,
    ROLE_ELECTED,
    ROLE_TROUBLED, /* it cannot take part just now, and keeps trying */
    ROLE_REFUSED,  /* it never could, or is too old for the schema, and has given up */
};

struct outlook {
    enum role role;
    struct fault trouble; /* the latest reason for losing the seat or the database */
    struct leader leader; /* as last seen */
    bool is_led;          /* the leader still holds the seat */
    struct routes routes; /* to the leader, if that is another host */
    /* While elected: */
    uint32_t hosts;
    nanos lead;     /* see wall.h */
    nanos deadline; /* the boottime from which another host may take over */
};

struct election;

/* Borrows the settings. NULL, with errno set, on failure. */
struct election *election_start(const struct settings *settings);

/* Gives up the seat, if it is held. Takes NULL. */
void election_stop(struct election *election);

/* Becomes readable when the outlook changes, until election_read. */
int election_descriptor(const struct election *election);
void election_read(struct election *election, struct outlook *outlook);

/* The socket that this tenure has advertised, for the caller to close; -1 if the tenure is over. */
int election_take_listener(struct election *election, const struct leader *leader);

/* The loop asks for each heartbeat, so that a stuck one loses the seat. */
void election_beat(struct election *election);

/* Gives the seat up, if this tenure still has it, and gives others a head start. Trouble that
 * `is_lasting` would meet the next tenure too, so clients are told of it meanwhile. */
void election_resign(struct election *election, const struct leader *leader,
                     const struct fault *trouble, bool is_lasting);
