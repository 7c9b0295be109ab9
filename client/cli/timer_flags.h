/* The flag of each timer param: `--if-exists` for `if_exists`. */
#pragma once

#include "client/cli/command.h"

const struct flag *timer_flags_get(enum timer_param id);

/* Puts the param of each such flag that was given, but for the PARAM_BITs in `except`. Complains
 * and is false if a value is bad. */
bool timer_flags_put(struct buffer *params, const struct invocation *invocation, uint64_t except);
