/* Wakes the machine from suspend. These timerfds are apart from the loop's own, since any timer on
 * an alarm clock that is about to end keeps the machine from suspending. */
#pragma once

#include <time.h>

#include "daemon/rpc/service.h"

struct waking {
    struct wake_rights rights;
    struct timespec group_file_time; /* of its last change that was read */
    /* By kernel clock. Monotonic has none. */
    int descriptors[KERNEL_CLOCK_COUNT];
    nanos deadlines[KERNEL_CLOCK_COUNT];
};

/* A failure is left in `rights`. Under fake time it sets no alarm, and so needs no capability. */
void waking_open(struct waking *waking, bool is_fake_time);
void waking_close(struct waking *waking);

/* Brings the rights up to date with /etc/group. Cheap enough for each new connection. */
void waking_find_group(struct waking *waking);

/* `deadline` is the kernel's reading, or NEVER to disarm. */
void waking_set(struct waking *waking, enum kernel_clock clock, nanos deadline);
