/* Reads every relation for a start, on a thread of its own. SQLite takes about as long to find the
 * rows as the core takes to restore them, so the two go on at once. */
#pragma once

#include "daemon/store/sqlite/database.h"

struct rows;

/* The connection belongs to it until rows_end. NULL on failure. */
struct rows *rows_begin(const struct database *database, struct fault *fault);

/* The back end's `read_row`. */
bool rows_next(struct rows *rows, enum relation relation, struct row *row, struct fault *fault);

/* Takes NULL. */
void rows_end(struct rows *rows);
