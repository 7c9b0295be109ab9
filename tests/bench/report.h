/* The Markdown table on standard output, and each trial's own figures on standard error. */
#pragma once

#include "tests/bench/plan.h"

#define MOST_ROUNDS 99

/* All the rounds of one trial. */
struct record {
    struct figures rounds[MOST_ROUNDS];
    size_t count;
    bool failed;
};

/* Describes the machine and the run. */
void report_heading(void);

/* Shows the latest round of the work's trial at `place`. */
void report_progress(const struct work *work, unsigned place, const struct record *record);

/* Starts the table. */
void report_columns(void);

/* `records` has one record for each of the work's trials. */
void report_work(const struct work *work, const struct record *records);
