#include "client/cli/text/grid.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    GAP = 2,
    NARROWEST = 4,
    NARROWEST_PREVIEW = 12,
};

struct grid grid_with_headings(const char *const *headings)
{
    struct grid grid = {.has_headings = true};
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

static size_t total_width(const struct grid *grid)
{
    size_t total = 0;
    for (size_t column = 0; column < grid->columns; column++)
        total += grid->widths[column] ? grid->widths[column] + GAP : 0;
    return total - GAP;
}

static void fit(struct grid *grid, size_t room)
{
    size_t *widths = grid->widths;
    for (size_t column = 0; column < grid->columns && total_width(grid) > room; column++)
        if (grid->spare >> column & 1)
            widths[column] = 0;
    for (size_t column = 0; column < grid->columns; column++)
        while (grid->previews >> column & 1 && widths[column] > NARROWEST_PREVIEW &&
               total_width(grid) > room)
            widths[column]--;
    while (total_width(grid) > room) {
        size_t widest = grid->columns - 1;
        for (size_t column = 0, most = 0; grid->has_headings && column < grid->columns; column++) {
            const size_t weight = widths[column] * (column == grid->name_column ? 1 : 2);
            widest = weight > most ? column : widest;
            most = weight > most ? weight : most;
        }
        if (widths[widest] <= NARROWEST)
            return;
        widths[widest]--;
    }
}

void grid_add_cut(struct buffer *out, struct text cell, size_t width, bool is_name)
{
    if (text_width(cell) <= width) {
        buffer_add(out, cell);
        return;
    }
    const size_t kept_end = is_name ? (width - 1) / 2 : 0;
    size_t end = text_fitting(cell, text_width(cell) - kept_end).length;
    if (text_width((struct text){cell.bytes + end, cell.length - end}) > kept_end)
        end += utf8_length(cell.bytes + end, cell.length - end);
    buffer_add(out, text_fitting(cell, width - 1 - kept_end));
    buffer_add(out, text_of(output_is_unicode() ? "…" : "~"));
    buffer_add(out, (struct text){cell.bytes + end, cell.length - end});
}

/* Takes what goes in this line from the cell, if it can at a space. */
static struct text take_line(struct text *cell, size_t width)
{
    struct text part = text_fitting(*cell, width);
    const char *space =
        part.length < cell->length ? memrchr(part.bytes, ' ', part.length + 1) : NULL;
    const bool breaks = space && (size_t)(space - part.bytes) > part.length / 3;
    if (breaks)
        part.length = (size_t)(space - part.bytes);
    *cell = (struct text){cell->bytes + part.length + breaks, cell->length - part.length - breaks};
    return part;
}

/* Prints one line of a row, and says whether any cell has more. */
static bool print_cells(const struct grid *grid, struct text *cells, const enum style *styles,
                        struct buffer *line)
{
    AUTO(buffer) cut = {0};
    bool has_more = false;
    /* Padding waits for text to follow it, so that no line ends in spaces. */
    size_t padding = 0;
    for (size_t column = 0; column < grid->columns; column++, cut.length = 0) {
        const size_t width = grid->widths[column];
        const bool is_name = grid->has_headings && column == grid->name_column;
        if (width == 0)
            continue;
        if (is_name || grid->previews >> column & 1) {
            grid_add_cut(&cut, cells[column], width, is_name);
            cells[column].length = 0;
        }
        const struct text part =
            cut.length ? text_of(string_of(&cut)) : take_line(&cells[column], width);
        for (; part.length > 0 && padding > 0; padding--)
            buffer_add_byte(line, ' ');
        add_styled(line, styles[column], part);
        padding += width - text_width(part) + GAP;
        has_more |= cells[column].length > 0;
    }
    print_line(line);
    return has_more;
}

/* Returns where the next row's cells start. */
static const char *print_row(const struct grid *grid, const char *next, struct buffer *line)
{
    struct text cells[GRID_MAX_COLUMNS];
    enum style styles[GRID_MAX_COLUMNS];
    for (size_t column = 0; column < grid->columns; column++) {
        styles[column] = (enum style)next[0];
        cells[column] = text_of(next + 1);
        next += cells[column].length + 2;
    }
    while (print_cells(grid, cells, styles, line))
        continue;
    return next;
}

void grid_print(struct grid *grid)
{
    AUTO(buffer) line = {0};
    const char *next = string_of(&grid->cells);
    if (grid->cell_count > 0 && output_columns() > 0)
        fit(grid, output_columns());
    for (size_t row = 0; row < grid->cell_count / grid->columns; row++)
        next = print_row(grid, next, &line);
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
