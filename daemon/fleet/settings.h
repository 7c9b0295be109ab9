/* timerd-fleet's command line. */
#pragma once

#include "daemon/server/options.h"
#include "daemon/store/postgres/login.h"

struct settings {
    struct login login;
    const char *listen;    /* NULL for a free port */
    const char *advertise; /* NULL for where it listens */
    nanos takeover_after;
    struct options server; /* those that timerd has too */
};

/* Overwrites the URI among the arguments, so that ps does not show a password. */
enum options_outcome settings_read(struct settings *settings, int count, char **arguments);
