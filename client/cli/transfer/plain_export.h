/* What is left of a timer's schedule, as params of timer.set. */
#pragma once

#include "client/cli/schedule/param_set.h"

/* What those params cannot say. */
enum export_loss {
    LOSS_TIMER, /* the whole timer */
    LOSS_JOB,
    LOSS_RUNS,
    LOSS_GROUP_PAUSE,
    LOSS_OWN_CLOCK,
    LOSS_DATE,
    LOSS_COUNT,
};

/* Adds the timer's name to `name`. Puts the other params, unless the timer is lost, and returns a
 * bit for each loss. */
unsigned plain_export_put(struct buffer *params, struct buffer *name, struct text timer);
