/* The kernel's three clocks: reading them, and a timerfd on each to end the loop's sleep. */
#pragma once

#include "daemon/core/state/timeline.h"
#include "proto/moment.h"

struct event_base;

struct alarm {
    enum kernel_clock clock;
    int descriptor;
    struct event *event;
    nanos deadline;
};

void alarms_read_clocks(struct readings *kernel);

/* The real monotonic clock alone. */
nanos alarms_read_pace(void);

/* What arms a timerfd for an absolute time, or with 0 disarms it. */
struct itimerspec alarms_setting(nanos time);

/* They start zeroed. False, with errno set, on failure; close them in either case. */
bool alarms_open(struct alarm alarms[static KERNEL_CLOCK_COUNT], struct event_base *base);
void alarms_close(struct alarm alarms[static KERNEL_CLOCK_COUNT]);

/* Wakes the loop at these readings, each of which may be NEVER, and when the wall clock is set or
 * the machine resumes. False if the loop should go round again rather than sleep. */
bool alarms_set(struct alarm alarms[static KERNEL_CLOCK_COUNT], const struct readings *deadlines);
