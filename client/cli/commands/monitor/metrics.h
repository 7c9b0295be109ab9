/* The daemon's figures in Prometheus's text format. */
#pragma once

#include "client/cli/commands/queues/queues.h"

/* `status` has the members of daemon.stats and daemon.info, and must outlast calls. */
enum status metrics_print(struct link *link, struct text status, const struct listing *queues);
