/* The kernel's three clocks: reading them, and a timerfd on each to end the loop's sleep. */
#pragma once

#include "daemon/core/state/timeline.h"
#include "proto/moment.h"

struct event_base;
struct alarms;

void alarms_read_clocks(struct readings *kernel);

/* The real monotonic clock alone. */
nanos alarms_read_pace(void);

/* What arms a timerfd for an absolute time, or with 0 disarms it. */
struct itimerspec alarms_setting(nanos time);

/* NULL, with errno set, on failure. */
struct alarms *alarms_new(struct event_base *base);
void alarms_free(struct alarms *alarms);

/* Wakes the loop at these readings, each of which may be NEVER, and when the wall clock is set or
 * the machine resumes. False if the loop should go round again rather than sleep. */
bool alarms_set(struct alarms *alarms, const struct readings *deadlines);
