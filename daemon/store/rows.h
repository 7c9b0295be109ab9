/* Which field goes in which column, in the order of schema.c. Each of these packs or loads a row,
 * as `cells` says; for loading, the record must start zeroed. */
#pragma once

#include "daemon/core/core.h"
#include "daemon/store/cells.h"

/* What every commit saves beside the records. */
struct footing {
    struct anchor anchor;
    struct high_water marks;
};

void row_timer(struct cells *cells, struct record *record);
void row_schedule(struct cells *cells, struct timer_record *timer, struct text *zone);
void row_job(struct cells *cells, struct timer_record *timer);
void row_clock(struct cells *cells, struct record *record);
void row_paused_group(struct cells *cells, struct record *record);
void row_anchor(struct cells *cells, struct footing *footing);
