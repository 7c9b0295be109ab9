/* Clients of timerd that all come back at once, each to resume its own user's firings. */
#pragma once

#include "tests/bench/link.h"

struct crowd;

/* Fills the daemon's remembered firings through `setter`, and connects `size` clients. */
struct crowd *crowd_new(struct link *setter, size_t size);

/* Has them all resume. Gives the number of firings that were replayed. */
size_t crowd_resume(struct crowd *crowd);

/* Ends their subscriptions, so that they can resume again. */
void crowd_leave(struct crowd *crowd);
