#include "client/cli/runner/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/cli/link/json.h"
#include "client/cli/text/output.h"
#include "proto/emit.h"

#define TAIL_BYTES (4 * KIB)
#define READ_BYTES (64 * KIB)

struct relay {
    int source; /* -1 once it has ended */
    int target;
    struct buffer pending;
    size_t written;
    struct buffer *tail; /* NULL once the command has exited */
};

bool relays_open(struct relays *relays, struct buffer *tail, int write_ends[static 2])
{
    int out[2];
    int err[2];
    if (pipe2(out, O_CLOEXEC) != 0)
        return false;
    if (pipe2(err, O_CLOEXEC) != 0) {
        close(out[0]);
        close(out[1]);
        return false;
    }
    relays->items =
        allocated(reallocarray(relays->items, relays->count + 2, sizeof *relays->items));
    relays->items[relays->count++] =
        (struct relay){.source = out[0], .target = STDOUT_FILENO, .tail = tail};
    relays->items[relays->count++] =
        (struct relay){.source = err[0], .target = STDERR_FILENO, .tail = tail};
    write_ends[0] = out[1];
    write_ends[1] = err[1];
    return true;
}

static void keep_tail(struct buffer *tail, struct text news)
{
    buffer_add(tail, news);
    if (tail->length <= TAIL_BYTES)
        return;
    size_t start = tail->length - TAIL_BYTES;
    for (int i = 0; i < 3 && ((uint8_t)tail->bytes[start] & 0xc0) == 0x80; i++)
        start++; /* not in the middle of a character */
    tail->length -= start;
    memmove(tail->bytes, tail->bytes + start, tail->length);
}

static void read_some(struct relay *relay, size_t most)
{
    char *room = allocated(buffer_room(&relay->pending, most));
    const ssize_t size = read(relay->source, room, most);
    if (size <= 0) {
        close(relay->source);
        relay->source = -1;
        return;
    }
    relay->pending.length += (size_t)size;
    if (relay->tail)
        keep_tail(relay->tail, (struct text){room, (size_t)size});
}

/* A descriptor that polls as writable takes PIPE_BUF bytes without blocking. */
static void write_some(struct relays *relays, struct relay *relay, int timeout_ms)
{
    struct pollfd target = {relay->target, POLLOUT, 0};
    while (relay->written < relay->pending.length) {
        if (poll(&target, 1, timeout_ms) <= 0)
            return;
        const size_t rest = relay->pending.length - relay->written;
        const ssize_t size = write(relay->target, relay->pending.bytes + relay->written,
                                   rest < PIPE_BUF ? rest : PIPE_BUF);
        if (size >= 0) {
            relay->written += (size_t)size;
        } else if (errno != EAGAIN && errno != EINTR) {
            relays->reader_has_gone |= errno == EPIPE;
            break;
        }
    }
    relay->pending.length = 0;
    relay->written = 0;
}

void relays_detach(struct relays *relays, const struct buffer *tail)
{
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        if (relay->tail != tail)
            continue;
        int unread = 0;
        if (relay->source >= 0 && ioctl(relay->source, FIONREAD, &unread) == 0 && unread > 0)
            read_some(relay, (size_t)unread);
        relay->tail = NULL;
    }
}

void relays_watch(const struct relays *relays, struct pollfd *watched)
{
    for (size_t i = 0; i < relays->count; i++) {
        const struct relay *relay = &relays->items[i];
        watched[i] = relay->pending.length > 0 ? (struct pollfd){relay->target, POLLOUT, 0}
                                               : (struct pollfd){relay->source, POLLIN, 0};
    }
}

void relays_move(struct relays *relays, const struct pollfd *watched)
{
    size_t kept = 0;
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        if (watched[i].revents && relay->pending.length == 0)
            read_some(relay, READ_BYTES);
        if (watched[i].revents)
            write_some(relays, relay, 0);
        if (relay->source < 0 && relay->pending.length == 0)
            buffer_free(&relay->pending);
        else
            relays->items[kept++] = *relay;
    }
    relays->count = kept;
}

void relays_close(struct relays *relays)
{
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        write_some(relays, relay, -1);
        if (relay->source >= 0)
            close(relay->source);
        buffer_free(&relay->pending);
    }
    free(relays->items);
}

void put_output(struct buffer *result, struct text tail)
{
    struct buffer repaired = {0};
    add_repaired(&repaired, tail);
    struct text output = buffer_text(&repaired);
    put_key(result, "output");
    const size_t start = result->length;
    for (;;) {
        result->length = start;
        emit_string(result, output);
        const size_t size = result->length + strlen("}");
        if (size <= LIMIT_RESULT_BYTES || result->failed)
            break;
        /* No byte takes more than the six of "\u0000", so this never drops more than it must. */
        for (size_t dropped = 0; 6 * dropped < size - LIMIT_RESULT_BYTES; dropped++) {
            const size_t length = utf8_length(output.bytes, output.length);
            output = (struct text){output.bytes + length, output.length - length};
        }
    }
    buffer_free(&repaired);
}
