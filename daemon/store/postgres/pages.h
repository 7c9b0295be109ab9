/* Reads the relations, each in the order of its key and a page at a time. The next page is asked
 * for as soon as one arrives, so that the database and the loader work side by side. No snapshot is
 * needed, since only the holder of the fence writes. */
#pragma once

#include "daemon/record/relation.h"
#include "daemon/store/postgres/sql.h"

/* Starts zeroed. */
struct pages {
    struct bookmark {
        PGresult *page;
        PGresult *next_page;
        int next_row;
    } of[RELATION_COUNT];
    struct bookmark *awaited; /* whose next page is on its way, or NULL */
};

/* The next row, as `read_row` gives it. The fault is left in `sql`. */
bool pages_read(struct pages *pages, struct sql *sql, enum relation relation, struct row *row);

void pages_free(struct pages *pages);
