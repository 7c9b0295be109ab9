/* Which field goes in which column, in the order of the schema. Each of these packs or loads a row,
 * as `cells` says; for loading, the record must start zeroed. */
#pragma once

#include "daemon/core/core.h"
#include "daemon/store/cells.h"

/* A relation is an SQL table. */
enum relation {
    RELATION_TIMERS,
    RELATION_SCHEDULES,
    RELATION_JOBS,
    RELATION_CLOCKS,
    RELATION_PAUSED_GROUPS,
    RELATION_ANCHOR,
    RELATION_COUNT,
};

struct relation_shape {
    const char *name;
    int columns;
    bool is_named; /* its key is the namespace and name that it starts with, not an id */
};

extern const struct relation_shape relation_shapes[RELATION_COUNT];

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
