/* What the web page may ask of the daemon, and what it is shown of the answers. */
#pragma once

#include "client/cli/commands/web/progress.h"
#include "client/web/server.h"

struct proxy {
    struct link *link; /* has been connected */
    bool is_read_only;
    nanos stuck_until; /* on CLOCK_MONOTONIC: after a call timed out, others fail at once */
    struct progress progress;
};

struct web_api proxy_api(struct proxy *proxy);
void proxy_end(struct proxy *proxy);
