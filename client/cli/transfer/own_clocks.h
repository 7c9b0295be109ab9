/* The own clocks that an export brings. One that the daemon has already is deleted first, with its
 * timers, which would otherwise fire by the new reading until they are replaced. */
#pragma once

#include <jansson.h>

#include "client/cli/transfer/pass.h"

/* `clocks` is an object. For each name it gets the clock's `line` and `record`. */
void own_clocks_note(json_t *clocks, uint64_t line, struct text record);

/* Deletes those that have timers, unless one of these is not among the keys of `replaced`. That is
 * noted as a problem. */
enum status own_clocks_clear(struct pass *pass, json_t *clocks, const json_t *replaced);
