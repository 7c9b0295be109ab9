/* What the daemon asks of, and learns about, the process and the machine that it runs on. */
#pragma once

#include "daemon/core/core.h"

/* Signals, the descriptor limit and malloc. */
void process_prepare(void);

/* Fills in the seed, the boot id and the clocks. False, with errno set, on failure. */
bool process_describe_machine(struct core_options *options);
