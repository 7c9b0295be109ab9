/* The works: which trials take turns in each, and which of their figures are compared. */
#pragma once

#include "tests/bench/trial.h"

#define MOST_TRIALS 6
#define MOST_ROWS 8

/* One line of the table: a figure of one trial, beside that of another. */
struct row {
    const char *label;
    enum figure figure;
    unsigned subject; /* places among the work's trials */
    unsigned other;
};

/* Its trials and its rows each end at the first with no label. */
struct work {
    const char *name;
    const char *summary;
    bool once; /* one round is the usual: the figure is steady, or slow to get */
    struct trial trials[MOST_TRIALS + 1];
    struct row rows[MOST_ROWS + 1];
};

/* Ends at the first with no name. */
extern const struct work works[];
