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

void rows_timer(struct cells *cells, struct record *record);
void rows_schedule(struct cells *cells, struct timer_record *timer, struct text *zone);
void rows_job(struct cells *cells, struct timer_record *timer);
void rows_clock(struct cells *cells, struct record *record);
void rows_paused_group(struct cells *cells, struct record *record);
void rows_anchor(struct cells *cells, struct footing *footing);
