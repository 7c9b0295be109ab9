/* Rows of cells, printed in aligned columns. */
#pragma once

#include "client/cli/text/output.h"

enum {
    TABLE_MAX_COLUMNS = 8
};

/* Start with {.columns = ...}, then add the cells row by row. */
struct table {
    size_t columns;
    const char *indent; /* may be NULL */
    size_t cell_count;
    size_t widths[TABLE_MAX_COLUMNS];
    struct buffer cells; /* each a style byte, then visible text, then a NUL */
};

/* A table with a column for each of the NULL-terminated headings. */
struct table table_with_headings(const char *const *headings);

void table_add(struct table *table, enum style style, const char *cell);
void table_add_text(struct table *table, enum style style, struct text cell);

/* Adds a whole row to a table of two columns. */
void table_add_pair(struct table *table, const char *label, const char *value);

/* Prints the table and frees it. */
void table_print(struct table *table);

/* Ends a table with headings. If it has no rows, it only says `if_empty` (unless that is NULL), on
 * standard error, so that a pipe gets nothing. */
void table_finish(struct table *table, const char *if_empty);
