/* What a run printed, or the result that its worker gave, as lines that are safe to show. */
#pragma once

#include "client/common/output.h"

/* Appends the output of a run's command, or else the run's result as text. */
void printed_by_run(struct buffer *out, struct text run);

/* Takes the next line from `rest`, without its line end. False once `rest` is empty. */
bool printed_next_line(struct text *rest, struct text *line);

size_t printed_line_count(struct text text);

/* The last `count` lines. */
struct text printed_last_lines(struct text text, size_t count);

/* As add_visible(), but tabs become spaces. */
void printed_add_line(struct buffer *out, struct text line);
