/* The runs, skips and open jobs of timers, as the rows of one table. */
#pragma once

#include "client/cli/listing.h"

enum row_kind {
    ROW_SKIP,
    ROW_RUN,
    ROW_JOB,
};

/* A row as people read it. */
struct row {
    enum row_kind kind;
    struct text json; /* the skip, run or job */
    nanos time;
    struct phrase when;
    struct phrase took;
    struct phrase attempt;
    struct phrase outcome;
    enum style style;
};

/* Tells the kind by the members. `timer` may be absent, but for a job. */
struct row timeline_row(struct text json, struct text timer);

/* Adds a row under the timer's name, so that listing_sort() puts the newest first. The item's JSON
 * is then only for timeline_row_of(). */
void timeline_add(struct listing *rows, struct text json, struct text timer);
struct row timeline_row_of(const struct listing_item *item);

/* Adds the timer's jobs that are executing, and all in a result of timer.runs. */
void timeline_add_jobs(struct listing *rows, struct text timer);
void timeline_add_past(struct listing *rows, struct text result, struct text timer);
