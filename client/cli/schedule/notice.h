/* A notice is a problem that timerctl leaves for `check` to report: a timer whose job waits in this
 * queue, which has no worker, with the payload {problem, messages}. It is as durable as any timer,
 * and whatever monitors the namespace sees it. */
#pragma once

#include <jansson.h>

#include "client/common/link.h"

#define NOTICE_QUEUE "timerd-notices"
#define NOTICE_GROUP "timerd"

/* `name` is without the group. `messages` is an array of strings. `details`, which may be NULL, is
 * for whoever comes to mend the problem. */
enum status notice_leave(struct link *link, const char *name, const char *problem, json_t *messages,
                         json_t *details);
enum status notice_clear(struct link *link, const char *name);

/* Gives the details of a notice, which the caller frees, or NULL if there is none. */
enum status notice_read(struct link *link, const char *name, json_t **details);
