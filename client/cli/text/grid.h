/* Rows of cells, printed in aligned columns.
 *
 * On a terminal, a grid is made to fit. It first drops its spare columns, and then narrows its
 * widest, the names least of all. What no longer fits a column goes on in the next line, except
 * that a name, and a column that is only a preview, is cut. */
#pragma once

#include "client/common/json.h"

enum {
    GRID_MAX_COLUMNS = 10
};

/* Start with {.columns = ...}, then add the cells row by row. */
struct grid {
    size_t columns;
    bool has_headings;
    size_t name_column;
    unsigned spare;    /* a bit for each column that a narrow terminal can do without */
    unsigned previews; /* a bit for each that is cut, and gives way first */
    size_t cell_count;
    size_t widths[GRID_MAX_COLUMNS];
    struct buffer cells; /* each a style byte, then visible text, then a NUL */
};

/* A grid with a column for each of the NULL-terminated headings. */
struct grid grid_with_headings(const char *const *headings);

void grid_add(struct grid *grid, enum style style, const char *cell);
void grid_add_text(struct grid *grid, enum style style, struct text cell);

#define grid_add_format(grid, style, ...) grid_add(grid, style, phrase_of(__VA_ARGS__).text)

/* Adds a whole row to a grid of two columns. */
void grid_add_pair(struct grid *grid, const char *label, const char *value);

/* The same in any style, from a format. */
__attribute__((format(printf, 4, 5))) void grid_add_row(struct grid *grid, const char *label,
                                                        enum style style, const char *format, ...);

/* Prints the grid and frees it. */
void grid_print(struct grid *grid);

/* Ends a grid with headings. If it has no rows, it only says `if_empty` (unless that is NULL), on
 * standard error, so that a pipe gets nothing. */
void grid_finish(struct grid *grid, const char *if_empty);

/* Appends a cell, cut to `width` if it is wider. Names often differ only at their end, so
 * a name loses its middle. */
void grid_add_cut(struct buffer *out, struct text cell, size_t width, bool is_name);
