/* The commands that a client could send. */
#pragma once

#include "tests/unit/core/driver/words.h"

/* False, with the fault set, if the core refuses. "as=N" picks the connection. */
bool request_run(const struct words *words, struct fault *fault);
