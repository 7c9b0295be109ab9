/* The daemon's queues, as of one listing, for telling which jobs have nobody to do them. */
#pragma once

#include "client/cli/listing.h"

#define QUEUE_SETTING_COUNT 5

/* A queue's settings, as flags or keys of a file, and as params. The first list ends in NULL. */
extern const char *const queues_flags[QUEUE_SETTING_COUNT + 1];
extern const char *const queues_params[QUEUE_SETTING_COUNT];

/* Puts the setting of that index as it was typed, or complains, with `dashes` before each name. A
 * rate may be "100/m" or "5/10s", unless the period is given too. */
bool queues_put_setting(struct buffer *params, size_t index, const char *typed, bool has_period,
                        const char *dashes);

/* Replaces what `queues` held. */
enum status queues_fetch(struct listing *queues, struct link *link);

/* The sum of one of their counts, such as "waiting". */
int64_t queues_total(const struct listing *queues, const char *key);

/* Whether a worker takes the jobs of the timer's queue. */
bool queues_serve(const struct listing *queues, struct text timer);

/* "runner" or "worker": who does the jobs of this queue. */
const char *queues_worker_word(const char *queue);

/* The same for a timer, with its label: "runner on gpu". */
struct phrase queues_describe_worker(struct text timer);

/* What keeps a waiting job back: "its queue is paused", "the lock db, held by dump"; else "". */
struct phrase queues_describe_hold(const struct listing *queues, struct text timer,
                                   struct text job);

/* A queue's pause and settings: "paused until 06:00:00, 4 at once, 100 per 1m"; "" for none. */
struct phrase queues_describe_limits(struct text queue);

/* "no runner" for a command that is still to run, or "no worker" for any other job that is waiting,
 * if that is so; else "". */
struct phrase queues_describe_lack(const struct listing *queues, struct text timer);
