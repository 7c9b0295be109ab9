/* How far an operation on many timers has come. requests/sweep.h begins one and steps it. */
#pragma once

#include "daemon/core/state/clock.h"

enum sweep_action {
    SWEEP_CANCEL,
    SWEEP_PAUSE,
    SWEEP_RESUME,
    SWEEP_RETRY,
    SWEEP_FOLLOW_GROUP,
    SWEEP_REDATE,
    SWEEP_REWIND, /* redate, after the wall clock went far back */
};

/* What a resume does with the dates that passed in the pause. */
struct resuming {
    bool drops_all;   /* even those that `missed: all` would fire */
    uint64_t skipped; /* grows by the number that were dropped */
};

struct sweep {
    /* The outcome, once it has ended. */
    uint64_t count;
    uint64_t running;         /* runs that go on after a cancel */
    struct resuming resuming; /* the caller may set `drops_all` before the first step */
    bool was_refused; /* it would have changed something durable while the store is failing */

    bool is_active;
    bool is_probing; /* only looking for a reason to refuse */
    enum sweep_action action;
    struct space *space;
    uint64_t last_id;
    struct group *group; /* only its members */
    struct clock *clock; /* only its timers */
    uint8_t pattern_length;
    char pattern[LIMIT_NAME_BYTES]; /* only those that match, unless it is empty */
    uint8_t states;                 /* a bit for each timer_state that it covers; 0 for all */
    uint8_t queue_length;
    char queue[LIMIT_NAME_BYTES]; /* only those in this queue, unless it is empty */
    uint32_t members_left;
    struct table_cursor cursor;
};
