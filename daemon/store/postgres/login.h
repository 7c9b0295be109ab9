/* Connecting to a fleet's database, and making sure that a fleet can rely on the connection. */
#pragma once

#include "daemon/store/postgres/sql.h"

#define LONGEST_FLEET_NAME 48

struct login {
    const char *uri;   /* empty for libpq's own variables and files */
    const char *fleet; /* of letters, digits, - and _, so it is safe between quotes */
};

/* The fault never quotes the URI, which may hold a password. */
bool login_check_uri(const char *uri, struct fault *fault);

/* Makes verify-full the default sslmode, unless every server is on this machine. It changes the
 * environment, so call it before any thread starts. */
void login_choose_sslmode(const char *uri);

/* Blocks, for a name lookup too. Afterwards plain names mean those of the fleet's schema. */
bool login_open(struct sql *sql, const struct login *login);

/* Sets the fault for a connection that does not keep to one backend. Always false. */
bool login_refuse_pooler(struct sql *sql);
