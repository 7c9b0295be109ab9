/* What the daemon asks of, and learns about, the process and the machine that it runs on. */
#pragma once

#include "daemon/core/requests/core.h"

/* Signals, the descriptor limit and malloc. */
void process_prepare(void);

/* Call while idle, with the bytes now charged and a place for their peak. Gives malloc's free pages
 * back to the kernel once the charge has halved. */
void process_return_memory(uint64_t used, uint64_t *peak);

/* Makes this start a boot of its own, at the Unix time `wall`. False, with errno set, on failure.
 */
bool process_fake_boot(struct core_options *options, nanos wall);

/* Fills in the seed, the ids of the boot and the machine, and the clocks. False, with errno set, on
 * failure. */
bool process_describe_machine(struct core_options *options);
