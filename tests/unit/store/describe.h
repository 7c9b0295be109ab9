#pragma once

#include "daemon/core/requests/core.h"

/* Every field of all that is durable in a core, a line for each object, sorted. It shares no code
 * with the store. */
const char *describe(const struct core *core);

/* Fails at the first line that differs. */
void expect_same_lines(const char *actual, const char *expected);
