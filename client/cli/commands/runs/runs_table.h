/* The table of `timerctl runs`, or its lines of JSON. Rows have output between them, and some come
 * later, so the columns have fixed widths. */
#pragma once

#include "client/cli/commands/runs/live.h"
#include "client/cli/text/timeline.h"

struct runs_table {
    struct link *link;
    const char *target; /* a name or a pattern */
    int64_t count;      /* of runs */
    bool with_output;
    bool with_skips;
    struct listing timers; /* those that match and have a queue, by name */
    size_t name_width;     /* 0 if there is no such column */
};

enum status runs_table_find_timers(struct runs_table *table);

/* Calls timer.runs. The result is absent for a timer that has gone meanwhile. */
enum status runs_table_fetch(const struct runs_table *table, const char *name, struct text *result);

void runs_table_print_headings(const struct runs_table *table);
void runs_table_print_row(const struct runs_table *table, const char *name, const struct row *row);

/* Prints the output of a run that is over, or what a job has printed so far. */
void runs_table_print_output(const struct runs_table *table, const struct row *row);

/* Sorts the rows, and gives how many of them it takes to hold `count` runs. */
size_t runs_table_choose(const struct runs_table *table, struct listing *rows);
