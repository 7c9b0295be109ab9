#include "proto/lines.h"

#include <stdlib.h>

#include "proto/token.h"

#define BYTE_ORDER_MARK TEXT("\xef\xbb\xbf")

size_t lines_pending(const struct lines *lines)
{
    return lines->buffer.length - lines->start;
}

static void move_to_front(struct lines *lines)
{
    if (lines->start == 0)
        return;
    const size_t pending = lines_pending(lines);
    memmove(lines->buffer.bytes, lines->buffer.bytes + lines->start, pending);
    lines->buffer.length = pending;
    lines->searched -= lines->start;
    lines->start = 0;
}

char *lines_room(struct lines *lines, size_t size)
{
    /* Moving only when it frees as much as it copies keeps the cost linear. */
    if (lines->start >= lines_pending(lines))
        move_to_front(lines);
    return buffer_room(&lines->buffer, size);
}

void lines_add(struct lines *lines, size_t size)
{
    lines->buffer.length += size;
}

void lines_end(struct lines *lines)
{
    lines->ended = true;
}

void lines_trim(struct lines *lines)
{
    move_to_front(lines);
    struct buffer *buffer = &lines->buffer;
    if (buffer->length == 0) {
        buffer_free(buffer);
    } else if (buffer->capacity / 4 > buffer->length) {
        char *bytes = realloc(buffer->bytes, buffer->length + 1);
        if (bytes)
            *buffer = (struct buffer){bytes, buffer->length, buffer->length + 1, false};
    }
}

void lines_free(struct lines *lines)
{
    buffer_free(&lines->buffer);
    *lines = (struct lines){.limit = lines->limit, .tail_bytes = lines->tail_bytes};
}

static struct text without_marks(struct text line)
{
    const struct text mark = BYTE_ORDER_MARK;
    if (line.length >= mark.length && memcmp(line.bytes, mark.bytes, mark.length) == 0)
        line = (struct text){line.bytes + mark.length, line.length - mark.length};
    if (line.length > 0 && line.bytes[line.length - 1] == '\r')
        line.length--;
    return line;
}

static bool is_blank(struct text line)
{
    const char *end = line.bytes + line.length;
    return line.length == 0 || (line.bytes[0] <= ' ' && token_skip_spaces(line.bytes, end) == end);
}

enum line_status lines_next(struct lines *lines, struct text *line)
{
    while (lines_pending(lines) > 0) {
        const char *bytes = lines->buffer.bytes;
        const size_t length = lines->buffer.length;
        const char *newline = memchr(bytes + lines->searched, '\n', length - lines->searched);
        const size_t end = newline ? (size_t)(newline - bytes) : length;
        const bool complete = newline || lines->ended;
        const bool was_discarding = lines->discarding;
        *line = without_marks((struct text){bytes + lines->start, end - lines->start});
        const bool may_be_a_mark = end - lines->start < BYTE_ORDER_MARK.length;

        lines->searched = newline ? end + 1 : end;
        if (!complete && !was_discarding && (line->length <= lines->limit || may_be_a_mark))
            break;
        lines->start = complete ? lines->searched : end - lines->tail_bytes;
        lines->discarding = !complete;
        if (was_discarding && !complete)
            break;
        if (was_discarding && lines->tail_bytes > 0)
            return LINE_TAIL;
        if (was_discarding)
            continue;
        lines->number++;
        if (line->length > lines->limit)
            return LINE_TOO_LONG;
        if (!is_blank(*line))
            return LINE_READY;
    }
    return LINE_NONE;
}
