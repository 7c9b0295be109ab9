#include "client/cli/text/grid.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    GAP = 2
};

struct grid grid_with_headings(const char *const *headings)
{
    struct grid grid = {0};
    while (headings[grid.columns])
        grid.columns++;
    for (size_t i = 0; i < grid.columns; i++)
        grid_add(&grid, STYLE_BOLD, headings[i]);
    return grid;
}

void grid_add_text(struct grid *grid, enum style style, struct text cell)
{
    struct buffer *cells = &grid->cells;
    buffer_add_byte(cells, (char)style);
    const size_t start = cells->length;
    add_visible(cells, cell);
    const size_t width = text_width(text_of(string_of(cells) + start));
    buffer_add_byte(cells, '\0');
    size_t *widest = &grid->widths[grid->cell_count++ % grid->columns];
    if (width > *widest)
        *widest = width;
}

void grid_add(struct grid *grid, enum style style, const char *cell)
{
    grid_add_text(grid, style, text_of(cell));
}

void grid_add_pair(struct grid *grid, const char *label, const char *value)
{
    grid_add(grid, STYLE_DIM, label);
    grid_add(grid, STYLE_PLAIN, value);
}

void grid_add_row(struct grid *grid, const char *label, enum style style, const char *format, ...)
{
    char value[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    grid_add(grid, STYLE_DIM, label);
    grid_add(grid, style, value);
}

void grid_print(struct grid *grid)
{
    struct buffer line = {0};
    const char *next = string_of(&grid->cells);
    for (size_t row = 0; row < grid->cell_count / grid->columns; row++) {
        /* Padding waits for text to follow it, so that no line ends in spaces. */
        size_t padding = 0;
        buffer_add(&line, text_of(grid->indent));
        for (size_t column = 0; column < grid->columns; column++) {
            const struct text cell = text_of(next + 1);
            for (; cell.length > 0 && padding > 0; padding--)
                buffer_add_byte(&line, ' ');
            add_styled(&line, (enum style)next[0], cell);
            padding += grid->widths[column] - text_width(cell) + GAP;
            next += cell.length + 2;
        }
        print_line(&line);
    }
    buffer_free(&line);
    buffer_free(&grid->cells);
}

void grid_finish(struct grid *grid, const char *if_empty)
{
    if (grid->cell_count > grid->columns)
        grid_print(grid);
    else if (if_empty)
        fprintf(stderr, "%s\n", if_empty);
    buffer_free(&grid->cells);
}
