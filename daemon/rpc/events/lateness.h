/* How late a namespace's firings have been, in constant space. Starts zeroed. */
#pragma once

#include "proto/buffer.h"
#include "proto/nanos.h"

/* Eight steps to each doubling, so that a percentile is right to within an eighth. */
#define LATENESS_STEP_BITS 3
#define LATENESS_STEPS (64 << LATENESS_STEP_BITS)
/* The round bounds that a Prometheus histogram wants. */
#define LATENESS_BOUNDS 14

struct lateness {
    uint64_t steps[LATENESS_STEPS];
    uint64_t within[LATENESS_BOUNDS];
    uint64_t count;
    nanos sum;
    nanos most;
};

void lateness_add(struct lateness *lateness, nanos late);
void lateness_encode(struct buffer *out, const struct lateness *lateness);
