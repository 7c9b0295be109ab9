#include "client/cli/text/grid.h"

#include <stdio.h>

enum {
    GAP = 2
};

struct table table_with_headings(const char *const *headings)
{
    struct table table = {0};
    while (headings[table.columns])
        table.columns++;
    for (size_t i = 0; i < table.columns; i++)
        table_add(&table, STYLE_BOLD, headings[i]);
    return table;
}

void table_add_text(struct table *table, enum style style, struct text cell)
{
    struct buffer *cells = &table->cells;
    buffer_add_byte(cells, (char)style);
    const size_t start = cells->length;
    add_visible(cells, cell);
    const size_t width = text_width(text_of(string_of(cells) + start));
    buffer_add_byte(cells, '\0');
    size_t *widest = &table->widths[table->cell_count++ % table->columns];
    if (width > *widest)
        *widest = width;
}

void table_add(struct table *table, enum style style, const char *cell)
{
    table_add_text(table, style, text_of(cell));
}

void table_add_pair(struct table *table, const char *label, const char *value)
{
    table_add(table, STYLE_DIM, label);
    table_add(table, STYLE_PLAIN, value);
}

void table_print(struct table *table)
{
    struct buffer line = {0};
    const char *next = string_of(&table->cells);
    for (size_t row = 0; row < table->cell_count / table->columns; row++) {
        /* Padding waits for text to follow it, so that no line ends in spaces. */
        size_t padding = 0;
        buffer_add(&line, text_of(table->indent));
        for (size_t column = 0; column < table->columns; column++) {
            const struct text cell = text_of(next + 1);
            for (; cell.length > 0 && padding > 0; padding--)
                buffer_add_byte(&line, ' ');
            add_styled(&line, (enum style)next[0], cell);
            padding += table->widths[column] - text_width(cell) + GAP;
            next += cell.length + 2;
        }
        print_line(&line);
    }
    buffer_free(&line);
    buffer_free(&table->cells);
}

void table_finish(struct table *table, const char *if_empty)
{
    if (table->cell_count > table->columns)
        table_print(table);
    else if (if_empty)
        fprintf(stderr, "%s\n", if_empty);
    buffer_free(&table->cells);
}
