/* The listing of groups, clocks or queues: a table sorted by name, or a line of JSON for each. */
#pragma once

#include "client/cli/text/grid.h"
#include "client/common/link.h"

struct overview {
    const char *method;
    const char *const *headings;
    const char *if_empty;
    void (*add_row)(struct grid *grid, struct text item);
};

enum status overview_print(struct link *link, const struct overview *overview);
