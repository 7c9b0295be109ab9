/* The statements of the election. The seat is an advisory lock, and its holder is the active host.
 *
 * Standbys do not queue for the seat itself, since a frozen one would get it. They wait for a
 * second lock, which the holder takes for its epoch, so all of them wake when it goes.
 *
 * Holding the seat does not by itself stop the last holder from writing. The claim does that: it
 * draws a new token into the table `fence`, which every commit checks. */
#pragma once

#include "daemon/store/postgres/login.h"
#include "daemon/store/postgres/members.h"

#define TOKEN_BYTES 37

/* The latest host to have claimed the seat. */
struct leader {
    int64_t epoch; /* 0 if there has been none */
    char token[TOKEN_BYTES];
    char host[HOST_BYTES];
    char address[ADDRESS_BYTES];
    nanos takeover_after;
    char key[KEY_DIGITS + 1];
    /* The leader sends these with each heartbeat. */
    struct condition {
        bool is_serving;   /* it has loaded the timers */
        uint64_t memory;   /* that they take, or 0 if that is not known yet */
        char trouble[512]; /* why it cannot save, while it keeps trying */
    } condition;
};

/* Starts zeroed, but for `sql` and `self`. */
struct seat {
    struct sql sql;
    const struct registration *self;
    struct roster roster;     /* as of the latest look or heartbeat */
    bool has_joined;          /* at any time. From then on it never makes a schema */
    char origin[TOKEN_BYTES]; /* of the schema that it joined */
    int64_t version;          /* of the schema, as last seen. Every call refuses one too new */
    int64_t schema;           /* its oid, which is the first half of each lock's key */
    int64_t fence;            /* that table's oid, which a restore changes */
    int64_t backend;          /* our own */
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

/* Of those that are made in SQL. */
struct request_counts {
    bool are_waiting;
    int64_t refused;
};

/* All of these leave their fault in `sql`. */

/* Connects, and makes the schema if there is none and this host has never joined one. */
bool seat_join(struct seat *seat, const struct login *login);

/* Takes the seat if it is free and `may_take` is set. An older schema gives no roster. */
bool seat_look(struct seat *seat, bool may_take, struct sighting *sighting);

/* Returns when the epoch's host has gone, or after `longest`. */
bool seat_wait(struct seat *seat, int64_t epoch, nanos longest);

/* Ends the holder's backend, unless there has been a heartbeat since the sighting. */
bool seat_evict(struct seat *seat, const struct sighting *sighting);

/* For the holder: fences off the last leader, migrates an older schema, and describes this host. */
bool seat_claim(struct seat *seat, struct leader *leader);

/* Says that the leader lives, and in what condition. */
bool seat_beat(struct seat *seat, const struct leader *leader, struct request_counts *requests);

/* For the connection that saves: makes it the only one of that epoch. One that `replaces` a lost
 * connection ends that one's backend. It also makes sure that the epoch's host still holds the seat
 * on this very server, since a promoted replica may lack that host's earlier commits. */
bool seat_become_writer(struct sql *sql, int64_t epoch, bool replaces);
