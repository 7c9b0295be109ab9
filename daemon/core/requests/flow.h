/* What a client can do to a queue: change its limits, and pause it. Each gives the queue, which can
 * be read until the next call, or NULL if refused. */
#pragma once

#include "daemon/core/state/jobs/queue.h"

bool flow_check(const struct queue_settings *settings, struct fault *fault);

/* Replaces all of its settings. */
struct queue *flow_set(struct space *space, struct text name, const struct queue_settings *settings,
                       struct fault *fault);

/* `duration` is NEVER for a pause that does not end by itself. */
struct queue *flow_pause(struct space *space, struct text name, nanos duration,
                         struct fault *fault);
struct queue *flow_resume(struct space *space, struct text name, struct fault *fault);

/* For a queue whose pause is over, or whose next token has come. */
void flow_reach_deadline(struct queue *queue);

/* Puts back what was stored. */
bool flow_restore(struct space *space, struct text name, const struct flow *flow,
                  struct fault *fault);

/* Takes on the settings, the pause and the tokens of an exported queue. */
bool flow_import(struct space *space, struct text name, const struct flow *flow,
                 struct fault *fault);
