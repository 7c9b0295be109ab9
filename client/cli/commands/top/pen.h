/* Writes the cells of a line of `top`, made visible and cut to fit. */
#pragma once

#include <curses.h>
#include <sys/param.h>

#include "client/common/json.h"

enum {
    GAP = 2,
    /* Below this, what matters least is left out. */
    NARROW_COLUMNS = 70,
};

/* Where the next cell goes. */
struct pen {
    int line;
    int column;
    attr_t added;
};

/* Fills `width` columns, or as many as the text takes if that is 0, and then a gap. */
void pen_put(struct pen *pen, int width, enum style style, const char *text);

/* As wide as the text, which is made from a format. */
#define pen_say(pen, style, ...) pen_put(pen, 0, style, phrase_of(__VA_ARGS__).text)

/* A pen for a line that is highlighted from edge to edge. */
struct pen pen_band(int line, attr_t attributes);
