/* The page of `top` that Enter opens: one timer's runs, and the output of the chosen one. */
#pragma once

#include "client/cli/commands/top/source.h"

/* Starts zeroed, at the end of the newest run's output. */
struct history {
    struct phrase chosen; /* tells a finished run from the others; "" follows the newest */
    size_t lines_back;    /* from the end of its output */
    size_t page_lines;
};

void history_draw(struct history *history, const struct source *source);
void history_take_key(struct history *history, const struct source *source, int key);
