/* The part of the crash test that is about followers, skips, backlogs and queues' settings. */
#pragma once

#include "tests/support/support.h"

/* After each start: holds what came back to what was confirmed, and begins a new chain. */
void crash_chains_check(const struct daemon *daemon);

/* Ends one job of the head and changes its queue, and does not wait for the replies. */
void crash_chains_work(void);

/* After the kill. */
void crash_chains_hang_up(void);

void crash_chains_sum_up(void);
