/* A subscription that outlasts the daemon. libtimerd resumes it; this drops the firings that a
 * crash makes the daemon send twice, and finds out why others may be missing. */
#pragma once

#include "client/cli/command.h"

#define FLAG_SINCE                                                                                 \
    FLAG("since", "TIME", "start with the remembered firings from then: 10m, 9am, ...")

/* Why firings may be missing, from the least to the most likely. */
enum gap {
    GAP_NONE,
    GAP_RESTART,   /* only what an earlier daemon had not sent when it stopped */
    GAP_FORGOTTEN, /* the daemon has had more than it remembers, or has dropped some */
};

struct feed {
    struct link *link;
    int64_t history_end; /* firings up to this serial were made before the feed was opened */
    nanos since;
    bool lacks_history; /* not all the firings from `since` on are remembered */
    bool reopened;      /* set by each reconnection, for the reader to clear */
    enum gap gap;       /* the worst so far, for the reader to clear */

    struct sighting *recent;  /* a ring of the latest firings */
    size_t recent_count;      /* ever put in */
    struct sighting *earlier; /* those from before the latest reconnection, sorted */
    size_t earlier_count;
};

/* Subscribes to the NULL-terminated patterns; to all if there are none. `since` is NEVER for no
 * remembered firings. Free the feed whatever the status. */
enum status feed_open(struct feed *feed, struct link *link, const char *const *patterns,
                      bool changes, nanos since);

/* The same for the patterns that a command was given, from its --since, or else from `since`. */
enum status feed_open_since(struct feed *feed, const struct invocation *invocation,
                            struct link *link, bool changes, nanos since);
void feed_free(struct feed *feed);

/* As link_next(), but a daemon that is away is no failure: `*event` is just NULL. After a
 * TIMERD_EVENT_RECONNECTED or TIMERD_EVENT_DROPPED, `gap` is up to date. */
enum status feed_next(struct feed *feed, nanos wake, const struct timerd_event **event);
