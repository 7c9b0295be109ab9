/* The daemon's figures in Prometheus's text format. */
#pragma once

#include <jansson.h>

#include "client/cli/listing.h"

/* Starts zeroed. The samples of one metric must stand together, so all are gathered first. */
struct metrics {
    json_t *families; /* for each metric, the list of its lines */
    struct phrase namespace;
};

/* Adds those of the link's namespace. `status` has the members of daemon.stats and daemon.info. */
enum status metrics_gather(struct metrics *metrics, struct link *link, struct text status,
                           const struct listing *queues, int64_t overdue);

/* Prints and frees them. If they are not whole, it prints only that the daemon is down. */
void metrics_print(struct metrics *metrics, const struct link *link, bool is_whole);
