/* A file or standard input, as people save one. It comes out as UTF-8 with no byte order mark:
 * UTF-16, which Windows tools write, is converted, and lines that end in CR alone get LF. */
#pragma once

#include <iconv.h>
#include <stdint.h>

#include "client/common/output.h"

struct input {
    const char *name; /* for messages */
    int fd;
    int64_t size; /* 0 unless it is a regular file */
    int64_t offset;
    int64_t limit;
    bool has_ended;
    bool has_failed;
    bool is_wide;
    bool has_bare_returns;
    iconv_t converter;
    struct buffer unconverted;
};

/* NULL and "-" are standard input. More than `limit` bytes are refused. Complains of a failure.
 * Close it in either case. */
bool input_open(struct input *input, const char *path, int64_t limit);
void input_close(struct input *input);

/* Appends the next piece. False at the end, or after complaining and setting `has_failed`. */
bool input_more(struct input *input, struct buffer *text);

/* Reads all of it, and refuses more than 16 MiB. */
enum status input_read(const char *path, struct buffer *text);

/* The same from a regular file that is open, and stays so. */
enum status input_read_from(int fd, const char *name, struct buffer *text);

/* What messages call the input at `path`. */
const char *input_name(const char *path);
