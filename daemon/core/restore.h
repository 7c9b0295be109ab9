/* Fills a new core from stored records. */
#pragma once

#include "daemon/core/record.h"

/* Puts a stored timer, run, group pause or clock back into a new core, whatever the memory limits.
 * Clocks and groups must come before timers, and a timer before its runs, the oldest first. A
 * record that contradicts itself or the others is refused as `invalid_params`, `exists` or
 * `not_found`; `limit` means out of memory. */
bool restore_record(struct core *core, const struct record *record, struct fault *fault);

/* Call after the last one. */
void restore_end(struct core *core);
