/* How a test steers failing_malloc.so: through this struct, in the file that the variable names. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#define FAILING_MALLOC_FILE "FAILING_MALLOC_FILE"

struct failure_plan {
    atomic_int countdown; /* the allocation that takes this from 1 to 0 fails */
    atomic_bool failed;
};
