/* Which field goes in which column. */
#pragma once

#include "daemon/core/requests/core.h"
#include "daemon/core/requests/record.h"
#include "daemon/record/relation.h"

/* Room for the packed rows of any record, and a footing. An expression and its zone came in one
 * line; the last term covers names and numbers. */
#define ROWS_LARGEST (LIMIT_LINE_BYTES + LIMIT_PAYLOAD_BYTES + LIMIT_RESULT_BYTES + 8 * KIB)

/* What is saved beside the records. */
struct footing {
    struct anchor anchor;
    struct high_water marks;
    bool is_fake_time;
};

/* These pack or load a row, as `cells` says. For loading, the record must start zeroed. A timer's
 * zone is loaded as its name, into `zone`, which packing does not use. */
void rows_record(struct cells *cells, enum relation relation, struct record *record,
                 struct text *zone);
void rows_anchor(struct cells *cells, struct footing *footing);

/* Whether a timer that is written whole has a row in one of the relations that it may lack. */
bool rows_are_needed(enum relation relation, const struct timer_record *timer);
