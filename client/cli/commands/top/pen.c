#include "client/cli/commands/top/pen.h"

#include "client/cli/text/grid.h"

static attr_t attributes_of(enum style style)
{
    return style == STYLE_BOLD   ? A_BOLD
           : style == STYLE_DIM  ? A_DIM
           : output_has_colour() ? (attr_t)COLOR_PAIR((int)style)
                                 : A_NORMAL;
}

void pen_put(struct pen *pen, int width, enum style style, const char *text)
{
    AUTO(buffer) cell = {0};
    add_visible(&cell, text_of(text));
    const int needed = (int)text_width(buffer_text(&cell));
    const int room = MIN(width ? width : needed, COLS - pen->column);
    if (room > 0) {
        AUTO(buffer) cut = {0};
        grid_add_cut(&cut, buffer_text(&cell), (size_t)room, false);
        attrset((int)(pen->added ? pen->added : attributes_of(style)));
        mvaddstr(pen->line, pen->column, string_of(&cut));
    }
    pen->column += room > 0 ? room + GAP : 0;
}

struct pen pen_band(int line, attr_t attributes)
{
    attrset(A_NORMAL);
    mvhline(line, 0, ' ' | attributes, COLS);
    return (struct pen){.line = line, .added = attributes};
}
