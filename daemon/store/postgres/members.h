/* The hosts of a fleet, as the database lists them. Each host checks in with every look and every
 * heartbeat, and gets the whole roster back in the same statement. The view `membership` judges
 * who is ready, so all hosts, and an administrator with psql, see the same verdict. */
#pragma once

#include "daemon/store/postgres/sql.h"
#include "proto/buffer.h"

#define KEY_DIGITS 64
#define HOST_BYTES 80
#define ADDRESS_BYTES 272

struct fleet_member {
    char key[KEY_DIGITS + 1]; /* the public half, in hex */
    char host[HOST_BYTES];
    int64_t pid;
    char version[32];
    char address[ADDRESS_BYTES];
    bool is_connected;
    bool is_present; /* connected, and heard from lately */
    bool is_active;
    char problem[512]; /* empty if it is ready */
};

/* Starts zeroed, and is freed as its buffer is. Out of memory, it is left short. */
struct roster {
    struct buffer members;
    nanos now; /* by the database, at the very end of the statement. It is not copied */
};

/* The member after that one, or the first. NULL at the end. */
const struct fleet_member *roster_next(const struct roster *roster,
                                       const struct fleet_member *member);
const struct fleet_member *roster_find(const struct roster *roster, const char *key);
void roster_copy(struct roster *copy, const struct roster *roster);

/* What a host says of itself. */
struct registration {
    const char *key;
    char host[HOST_BYTES];
    char socket[112];
    int64_t pid;
    char address[ADDRESS_BYTES];
    nanos takeover_after;
    uint64_t max_memory;
    struct fault login_trouble; /* its message is empty while there is none */
    struct buffer unreached;    /* a JSON object: for each key that it cannot reach, the cause */
};

/* Runs the query `about`, which gives at most one row, and then checks in and fills the roster,
 * all as one statement. The query's `values` are at most four, and are numbered from $11. The
 * result starts with the query's columns, and is empty if the query's is. */
PGresult *members_check_in(struct sql *sql, const struct registration *self, const char *about,
                           const char *const *values, struct roster *roster);

/* For a clean stop. It also forgets this host's earlier starts. */
bool members_leave(struct sql *sql, const struct registration *self);
