/* A file of lines, as people save one. */
#pragma once

#include "client/cli/text/output.h"
#include "proto/lines.h"

/* Reads all of a file, or of standard input if `path` is NULL or "-". UTF-16, which Windows tools
 * write, becomes UTF-8. Complains of a failure. */
enum status input_read(const char *path, struct buffer *file);

/* One pass over a file's lines. Start with {.file = ..., .lines = {.limit = ...}}, and free
 * `lines`. */
struct input {
    struct text file;
    size_t offset;
    struct lines lines;
};

enum line_status input_next(struct input *input, struct text *line);
