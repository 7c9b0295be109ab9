/* A subscription that outlasts the daemon: after a restart it resumes by serial, and drops the
 * firings that a crash makes the daemon send twice. */
#pragma once

#include "client/cli/link/link.h"

struct feed {
    struct link *link;
    struct buffer params; /* of subscribe, but for where to start */
    nanos since;
    int64_t serial;      /* of the latest firing read; -1 while `since` still says where to start */
    int64_t history_end; /* firings up to this serial were made before the feed was opened */
    bool subscribed;
    bool reopened; /* set by each new subscription after the first, for the reader to clear */

    struct sighting *recent;  /* a ring of the latest firings */
    size_t recent_count;      /* ever put in */
    struct sighting *earlier; /* those from before the latest reconnection, sorted */
    size_t earlier_count;
};

/* Subscribes to the NULL-terminated patterns; to all if there are none. `since` is NEVER for no
 * remembered firings. feed_close() is needed whatever the status. */
enum status feed_open(struct feed *feed, struct link *link, const char *const *patterns,
                      bool changes, nanos since);
void feed_close(struct feed *feed);

/* As link_next(), but a daemon that is away is no failure: `*event` is just NULL. */
enum status feed_next(struct feed *feed, nanos wake, const struct timerd_event **event);
