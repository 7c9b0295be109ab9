/* Compares what commands wrote down themselves with what the daemon says became of their timer. */
#pragma once

#include "tests/support/support.h"

struct audit_totals {
    long long starts;
    long long succeeded; /* these three count occurrences */
    long long given_up;
    long long skipped;
    long long lost; /* runs whose worker never answered */
};

/* `book` has a line "start|end|overlap NAME SEQ ATTEMPT" for each of those events. `history` is the
 * answer of timer.runs, for a timer that has ended after `occurrences`. Returns what is wrong, or
 * NULL, and adds to `totals`. */
const char *audit_timer(const char *name, long long occurrences, long long attempts,
                        const char *book, const json_t *history, struct audit_totals *totals);
