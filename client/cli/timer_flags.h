/* The flag of each timer param: `--if-exists` for `if_exists`. */
#pragma once

#include "client/cli/command.h"

const struct flag *timer_flags_get(enum timer_param id);

/* Puts the param of a flag that was given. Complains and is false if its value is bad. */
bool timer_flags_put(struct buffer *params, const struct invocation *invocation,
                     enum timer_param id);
