/* timer.set, with each choice of `if_exists`. */
#pragma once

#include "daemon/core/timer.h"

enum outcome {
    OUTCOME_CREATED,
    OUTCOME_REPLACED,
    OUTCOME_UPDATED,
    OUTCOME_KEPT,
};

/* The timer that now has the name, readable until events are cleared; NULL if refused. */
struct timer *set_timer(struct owner *owner, const struct timer_spec *given,
                        enum if_exists if_exists, enum outcome *outcome, struct fault *fault);
