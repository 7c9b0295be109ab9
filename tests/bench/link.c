#include "tests/bench/link.h"

#include <sys/socket.h>

#include "proto/protocol.h"
#include "tests/bench/trial.h"

#define READ_BYTES (128 * KIB)
#define SHOWN_BYTES 400

struct link *link_new(int descriptor)
{
    struct link *link = allocate(1, sizeof *link);
    link->descriptor = descriptor;
    link->input.limit = 2 * LIMIT_PAGE_BYTES;
    return link;
}

void link_read(struct link *link)
{
    char *room = lines_room(&link->input, READ_BYTES);
    must(room != NULL, "making room for input");
    const ssize_t size = recv(link->descriptor, room, READ_BYTES, 0);
    must(size >= 0, "reading from the socket");
    if (size == 0)
        fail("the other end closed the connection");
    lines_add(&link->input, (size_t)size);
}

bool link_next(struct link *link, struct text *line)
{
    const enum line_status status = lines_next(&link->input, line);
    if (status == LINE_TOO_LONG)
        fail("got a line of over %zu bytes", link->input.limit);
    return status == LINE_READY;
}

struct text link_await(struct link *link)
{
    struct text line;
    while (!link_next(link, &line))
        link_read(link);
    return line;
}

void link_flush(struct link *link)
{
    struct buffer *output = &link->output;
    must(!output->failed, "making room for output");
    for (size_t sent = 0; sent < output->length;) {
        const ssize_t size =
            send(link->descriptor, output->bytes + sent, output->length - sent, MSG_NOSIGNAL);
        must(size > 0, "writing to the socket");
        sent += (size_t)size;
    }
    output->length = 0;
}

struct text link_ask(struct link *link, const char *request)
{
    buffer_add(&link->output, text_of(request));
    link_flush(link);
    return link_await(link);
}

void line_reject(struct text line, const char *expected)
{
    if (line.length > SHOWN_BYTES)
        line.length = SHOWN_BYTES;
    fail("expected %s, but got: %.*s", expected, TEXT_ARGS(line));
}

void line_expect(struct text line, const char *expected)
{
    if (!text_equal(line, text_of(expected)))
        line_reject(line, expected);
}

struct text line_find(struct text line, struct text marker)
{
    const char *found = line_starts(line, marker)
                            ? line.bytes
                            : memmem(line.bytes, line.length, marker.bytes, marker.length);
    if (!found)
        return (struct text){0};
    found += marker.length;
    return (struct text){found, line.length - (size_t)(found - line.bytes)};
}

struct text line_after(struct text line, struct text marker)
{
    const struct text rest = line_find(line, marker);
    if (!rest.bytes)
        fail("expected %.*s in: %.*s", TEXT_ARGS(marker),
             (int)(line.length < SHOWN_BYTES ? line.length : SHOWN_BYTES), line.bytes);
    return rest;
}

uint64_t line_number(struct text text)
{
    uint64_t number = 0;
    size_t i = 0;
    for (; i < text.length && text.bytes[i] >= '0' && text.bytes[i] <= '9'; i++)
        number = number * 10 + (uint64_t)(text.bytes[i] - '0');
    if (i == 0)
        line_reject(text, "a number");
    return number;
}
