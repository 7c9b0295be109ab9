/* An operation on many timers, done a timer at a time so that other work can come between.
 * It covers the timers that existed when it began. Once begun, it must be stepped to its end. */
#pragma once

#include "daemon/core/clock.h"

enum sweep_action {
    SWEEP_CANCEL,
    SWEEP_PAUSE,
    SWEEP_RESUME,
    SWEEP_RETRY,
    SWEEP_FOLLOW_GROUP,
    SWEEP_REDATE,
    SWEEP_REWIND, /* redate, after the wall clock went far back */
};

struct sweep {
    /* The outcome, once it has ended. */
    uint64_t count;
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
    uint32_t members_left;
    struct table_cursor cursor;
};

/* `action` is to cancel, pause, resume or retry. */
void sweep_begin_pattern(struct sweep *sweep, struct space *space, enum sweep_action action,
                         struct text pattern);

bool sweep_begin_group_pause(struct sweep *sweep, struct owner *owner, struct text name,
                             enum lifetime lifetime, struct fault *fault);
bool sweep_begin_group_resume(struct sweep *sweep, struct space *space, struct text name,
                              struct fault *fault);
void sweep_begin_group_delete(struct sweep *sweep, struct space *space, struct text name);
bool sweep_begin_clock_delete(struct sweep *sweep, struct clock *clock, struct fault *fault);

/* False once the sweep has ended. */
bool sweep_step(struct sweep *sweep);
