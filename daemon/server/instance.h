/* One scheduler, from the loading of its store to its end: the zones, the store, the core and the
 * service, wired together. timerd has one, and a fleet's host has one each time that it is elected.
 *
 * It starts zeroed, and the calls come in the order below. After a failure, go on to the last two.
 */
#pragma once

#include "daemon/server/loop.h"
#include "daemon/server/options.h"

struct instance {
    const struct options *options;
    const char *local_zone_file;
    struct store_options store_options; /* `zones` is the instance's to free */
    struct store *store;
    struct core *core;
    struct service *service;
    struct event *store_news;
    struct zone_watch *zone_watch;
};

/* The caller has put the back end in `store_options`. This adds the zones, the limits, the log and
 * what describes the machine. */
bool instance_prepare(struct instance *instance, const struct options *options,
                      const char *local_zone_file, struct fault *fault);

/* Blocks until the store is loaded. It may run on a thread of its own. */
bool instance_load(struct instance *instance, struct fault *fault);

/* Makes the service, from what is particular to the caller in `particular`. The context of its
 * calls is the instance, and `read_clocks` may be left out for the kernel's. */
bool instance_serve(struct instance *instance, struct loop *loop, struct service_options particular,
                    struct fault *fault);

/* Reads changed time zones again. Harmless until it serves. */
void instance_refresh_zones(struct instance *instance);

/* Saves all that is unsaved and closes the store, if that is open. False if it could not save. */
bool instance_close(struct instance *instance);

/* Closes all connections. */
void instance_free(struct instance *instance);
