/* What is left of a timer's schedule, as params of timer.set. */
#pragma once

#include "client/cli/schedule/members.h"

/* What those params cannot say. */
enum remainder_loss {
    REMAINDER_TIMER, /* the whole timer */
    REMAINDER_JOB,
    REMAINDER_RUNS,
    REMAINDER_GROUP_PAUSE,
    REMAINDER_OWN_CLOCK,
    REMAINDER_DATE,
    REMAINDER_LOSS_COUNT,
};

/* Puts the params, unless the timer is lost, and returns a bit for each loss. Whether a calendar's
 * next date is lost takes the daemon to say, and is not among them. */
unsigned remainder_put(struct buffer *params, struct text timer);
