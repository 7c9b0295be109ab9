/* The lines of a plain export, kept until they can be printed in the order of their names. They
 * mostly end alike, so each is kept without the end that it shares with the first. */
#pragma once

#include "proto/buffer.h"

/* Starts zeroed. */
struct sorted_lines {
    /* For each: its name and a NUL, a byte for how much it shares, and the rest and a NUL. */
    struct buffer kept;
    size_t count;
    struct buffer first;
};

/* `params` is a JSON object with all the members but `name`, and has some. */
void sorted_lines_add(struct sorted_lines *lines, const char *name, struct text params);
void sorted_lines_print(struct sorted_lines *lines);
void sorted_lines_free(struct sorted_lines *lines);
