/* Notices, without polling, that the machine's zone or its tzdata may have changed. */
#pragma once

struct event_base;
struct zone_watch;

/* Calls `changed` once a burst of changes has settled. It borrows the paths. NULL, with errno set,
 * on failure. */
struct zone_watch *zone_watch_new(struct event_base *base, const char *folder,
                                  const char *local_file, void (*changed)(void *context),
                                  void *context);
void zone_watch_free(struct zone_watch *watch);
