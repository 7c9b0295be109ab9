/* timer.set, with each choice of `if_exists`. */
#pragma once

#include "daemon/core/state/timer.h"

enum outcome {
    OUTCOME_CREATED,
    OUTCOME_REPLACED,
    OUTCOME_UPDATED,
    OUTCOME_KEPT,
};

/* The timer that now has the name, readable until events are cleared; NULL if refused. */
struct timer *set_timer(struct owner *owner, const struct timer_spec *spec,
                        enum if_exists if_exists, enum outcome *outcome, struct fault *fault);

struct forecast {
    enum outcome outcome;
    uint64_t id;     /* 0 for a timer that would be new */
    nanos remaining; /* NEVER if it would have no next firing */
};

/* What set_timer would do or refuse. Nothing changes. */
bool set_forecast(struct owner *owner, const struct timer_spec *spec, enum if_exists if_exists,
                  struct forecast *forecast, struct fault *fault);
