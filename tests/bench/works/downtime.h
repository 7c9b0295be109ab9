/* The costliest calendars that timerd accepts, after ten years in which it did not run. */
#pragma once

#include "tests/bench/link.h"

/* Imports that many from ten years ago, waits until each has caught up, and cancels them. The link
 * must be subscribed to the waiting timers. */
void downtime_end(struct link *link, size_t count);
