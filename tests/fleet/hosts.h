/* Hosts of a fleet that is this test's alone, on the database that tests/fleet/database has
 * started. Once launched, a host is a daemon like any other (daemon.h). */
#pragma once

#include <libpq-fe.h>

#include "tests/support/support.h"

#define expect_within(text, part)                                                                  \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        ck_assert_msg(strstr(whole_, part), "no \"%s\" in: %.900s", part, whole_);                 \
    } while (0)

const char *fleet_name(void);

/* One that is not running yet. `flags` is NULL or ARGS(...). Unless they say otherwise, it counts
 * as silent only after a minute, so that a busy machine causes no takeover. */
struct daemon *host_new(const char *const *flags);

/* Waits until it is active, a standby, or in trouble. The first to start is active. */
struct daemon *host_start(const char *const *flags);

/* The message of one that must refuse to start. */
const char *host_refusal(const char *const *flags);

/* Makes a role with no privileges, named as the fleet is, and gives its URI. */
const char *new_role(void);

/* A connection as the superuser, with the fleet's schema as its search path. */
PGconn *admin_connect(void);

/* Runs statements, and gives the first value of the last one's first row, or "". */
__attribute__((format(printf, 2, 3))) const char *sql_on(PGconn *connection, const char *format,
                                                         ...);

/* The same, on a connection that the whole test shares. */
PGconn *admin(void);
#define sql(...) AT_CALLER(sql_on(admin(), __VA_ARGS__))

/* Makes the fleet's schema from the dump of that version. */
void restore_dump(int version);

/* Whether a backend waits for that, which is a wait_event of pg_stat_activity. */
bool backend_waits_for(const char *event);

/* The pid of the active host, as a client of this one sees it. Waits until there is one. */
pid_t active_pid(const struct daemon *host);
