/* The kernel's three clocks: reading them, and a timerfd on each to end the loop's sleep. */
#pragma once

#include "daemon/core/timeline.h"

struct event_base;
struct alarms;

void alarms_read_clocks(struct readings *kernel);

/* NULL, with errno set, on failure. */
struct alarms *alarms_new(struct event_base *base);
void alarms_free(struct alarms *alarms);

/* Wakes the loop at these readings, each of which may be NEVER, and when the wall clock is set or
 * the machine resumes. False if the loop should go round again rather than sleep. */
bool alarms_set(struct alarms *alarms, const struct readings *deadlines);
