/* An operation on many timers, done a timer at a time so that other work can come between.
 * It covers the timers that existed when it began. Once begun, it must be stepped to its end. */
#pragma once

#include "daemon/core/state/sweep.h"

/* `action` is to cancel, pause, resume or retry. */
void sweep_begin_pattern(struct sweep *sweep, struct space *space, enum sweep_action action,
                         struct text pattern);

/* Narrows a sweep that has just begun to one queue, unless that is absent, and to the states that
 * have their bit in `states`, unless that is 0. */
void sweep_filter(struct sweep *sweep, struct text queue, unsigned states);

bool sweep_begin_group_pause(struct sweep *sweep, struct owner *owner, struct text name,
                             enum lifetime lifetime, struct fault *fault);
bool sweep_begin_group_resume(struct sweep *sweep, struct space *space, struct text name,
                              struct fault *fault);
void sweep_begin_group_delete(struct sweep *sweep, struct space *space, struct text name);
bool sweep_begin_clock_delete(struct sweep *sweep, struct clock *clock, struct fault *fault);

/* Clears a group's pause, whatever the state of the store, then does `action` to its members. */
void sweep_begin_unpausing(struct sweep *sweep, struct group *group, enum sweep_action action);

/* Starts, or starts again, the namespace's own sweep over its realtime timers. */
void sweep_begin_redating(struct space *space, enum sweep_action action);

/* False once the sweep has ended. */
bool sweep_step(struct sweep *sweep);
