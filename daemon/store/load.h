/* Reads a whole store into a new core. */
#pragma once

#include "daemon/store/backend.h"

/* The core's marks start at those stored, or at `least_mark` if that is greater. NULL on failure.
 */
struct core *load_core(struct backend *backend, const struct store_options *options,
                       uint64_t least_mark, struct fault *fault);
