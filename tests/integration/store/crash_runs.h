/* The part of the crash test that is about runs and failure reports. */
#pragma once

#include "tests/support/support.h"

/* Call after each start: holds what came back to the answers that were confirmed. */
void crash_runs_check(const struct daemon *daemon, uint64_t *random);

/* Answers the jobs that have come, and does not wait for the replies. */
void crash_runs_work(void);

/* Call after a kill. */
void crash_runs_hang_up(void);

/* Prints the totals, and fails if nothing was put to the test. */
void crash_runs_sum_up(void);
