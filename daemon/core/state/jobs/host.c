#include "daemon/core/state/jobs/host.h"

#include <stdlib.h>

static size_t cost_of(size_t length)
{
    return sizeof(struct host) + length + 1 + QUOTA_OVERHEAD;
}

static struct host *find_or_make(struct space *space, struct text name)
{
    const struct table_key key = table_key(&space->hosts, name);
    struct host *host = table_lookup(&space->hosts, key);
    if (host)
        return host;
    host = calloc(1, sizeof *host + name.length + 1);
    if (!host)
        return NULL;
    quota_force(&space->quota, cost_of(name.length));
    table_label(&space->hosts, host, key);
    table_insert(&space->hosts, &host->link);
    return host;
}

const char *host_hold(struct space *space, struct text name)
{
    if (name.length == 0)
        return NULL;
    const struct host *recent = space->recent_host;
    if (!recent || !text_equal(name, (struct text){recent->name, recent->link.length}))
        space->recent_host = find_or_make(space, name);
    return space->recent_host ? host_hold_again(space->recent_host->name) : NULL;
}

const char *host_hold_again(const char *name)
{
    if (name)
        CONTAINER_OF(name, struct host, name)->holds++;
    return name;
}

void host_release(struct space *space, const char *name)
{
    struct host *host = name ? CONTAINER_OF(name, struct host, name) : NULL;
    if (!host || --host->holds > 0)
        return;
    space->recent_host = NULL;
    table_remove(&space->hosts, &host->link);
    quota_refund(&space->quota, cost_of(host->link.length));
    free(host);
}
