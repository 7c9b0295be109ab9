/* The flags that describe a timer: one for each param, at its `enum timer_param` and spelled as
 * `--if-exists` is for `if_exists`, and then those that make its payload. */
#pragma once

#include "client/cli/flag.h"

enum flag_heading {
    HEADING_SCHEDULE,
    HEADING_COMMAND,
    HEADING_TIMING,
    HEADING_JOBS,
    HEADING_COUNT,
};

/* In the order of the help. */
extern const char *const timer_flags_headings[HEADING_COUNT];

size_t timer_flags_count(void);
const struct flag *timer_flags_get(size_t index);

/* The flag of that name, or NULL. "kill_after" finds --kill-after, and "lock" --key. */
const struct flag *timer_flags_find(const char *name);

/* The param that a flag sets, as a PARAM_BIT; 0 for a flag that is not one of these. */
uint64_t timer_flags_param(const struct flag *flag);
