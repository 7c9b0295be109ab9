/* The statements of the election. The seat is an advisory lock, and its holder is the active host.
 *
 * Standbys do not queue for the seat itself, since a frozen one would get it. They wait for a
 * second lock, which the holder takes for its epoch, so all of them wake when it goes. */
#pragma once

#include "daemon/store/postgres/login.h"

#define KEY_BYTES 32
#define TOKEN_BYTES 37
#define ADDRESS_BYTES 272

/* The latest host to have claimed the seat. */
struct leader {
    int64_t epoch; /* 0 if there has been none */
    char token[TOKEN_BYTES];
    char host[80];
    int64_t pid;
    char address[ADDRESS_BYTES];
    nanos takeover_after;
    unsigned char key[KEY_BYTES];
};

struct seat {
    struct sql sql;
    char schema[12]; /* its oid, which is the first half of each lock's key */
    int64_t backend; /* our own */
    int64_t version; /* of the schema, as last seen. Every call refuses one that is too new */
};

/* Times are the database's. */
struct sighting {
    bool is_ours;     /* the seat was free, and we now hold it */
    int64_t holder;   /* the backend that holds it, or 0 */
    bool has_claimed; /* the holder is the leader's backend */
    nanos heartbeat;
    nanos now;
    struct leader leader;
};

struct heartbeat {
    nanos now;
    uint32_t hosts;
};

/* All of these leave their fault in `sql`. */

/* Connects, makes the schema if there is none, and counts as one of the fleet's hosts. */
bool seat_join(struct seat *seat, const struct login *login);

/* Takes the seat if it is free. */
bool seat_look(struct seat *seat, struct sighting *sighting);

/* Returns when the epoch's host has gone, or after `longest`. */
bool seat_wait(struct seat *seat, int64_t epoch, nanos longest);

/* Ends the holder's backend, unless there has been a heartbeat since the sighting. */
bool seat_evict(struct seat *seat, const struct sighting *sighting);

/* For the holder: fences off the last leader, migrates an older schema, and fills in the epoch,
 * token and key. */
bool seat_claim(struct seat *seat, struct leader *leader);

bool seat_beat(struct seat *seat, const struct leader *leader, struct heartbeat *heartbeat);
