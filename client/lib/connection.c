/* Moves bytes both ways. Only poll() ever waits, and always for both directions, so a long run of
 * requests cannot deadlock against its own replies. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

#include "client/lib/internal.h"
#include "proto/protocol.h"

#define READ_BYTES (64 * KIB)

struct held {
    size_t length;
    int64_t request;
};

enum progress {
    PROGRESS_NONE,
    PROGRESS_MESSAGE,
    PROGRESS_INTERRUPTED,
};

static nanos now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static nanos deadline_after(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER : now() + timeout_ms * MILLISECOND;
}

/* Drops the `*used` bytes at the front, once that frees as much as it copies. */
static void reclaim(struct buffer *buffer, size_t *used)
{
    const size_t rest = buffer->length - *used;
    if (*used < rest)
        return;
    if (rest == 0)
        buffer_reset(buffer, MIB);
    else
        memmove(buffer->bytes, buffer->bytes + *used, rest);
    buffer->length = rest;
    *used = 0;
}

void connection_flush(struct timerd *timerd)
{
    struct buffer *output = &timerd->output;
    while (timerd->written < output->length && !timerd->closed_for_writing) {
        const ssize_t sent = send(timerd->fd, output->bytes + timerd->written,
                                  output->length - timerd->written, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0)
            timerd->written += (size_t)sent;
        else if (errno == EPIPE || errno == ECONNRESET)
            timerd->closed_for_writing = true; /* its last words may still be there to read */
        else if (errno != EINTR)
            break;
    }
    if (timerd->closed_for_writing)
        timerd->written = output->length;
    reclaim(output, &timerd->written);
}

/* Takes a message from the input that has been read already. */
static bool take_message(struct timerd *timerd, struct incoming *incoming)
{
    struct text line;
    const enum line_status status = lines_next(&timerd->input, &line);
    if (status == LINE_NONE)
        return false;
    if (status == LINE_TOO_LONG || !incoming_parse(line, incoming)) {
        timerd->lost = "the other end of the socket does not speak timerd's protocol";
        return false;
    }
    /* Replies come in order, and counting also places those whose id is null. */
    if (!incoming->method.bytes)
        incoming->request = ++timerd->replies;
    return true;
}

/* 1 if it read something or met the end, 0 if nothing is there yet, or a status. */
static int read_more(struct timerd *timerd)
{
    char *room = lines_room(&timerd->input, READ_BYTES);
    if (!room)
        return status_no_memory(timerd);
    const ssize_t size = recv(timerd->fd, room, READ_BYTES, MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (size > 0)
        lines_add(&timerd->input, (size_t)size);
    else
        timerd->lost = "the daemon closed the connection";
    return 1;
}

/* An `enum progress`, or a status. */
static int receive(struct timerd *timerd, nanos deadline, struct incoming *incoming)
{
    while (!timerd->lost) {
        if (take_message(timerd, incoming))
            return PROGRESS_MESSAGE;
        if (timerd->lost)
            break;
        connection_flush(timerd);
        const int read = read_more(timerd);
        if (read < 0)
            return read;
        if (read > 0)
            continue;

        const nanos left = deadline - now();
        if (left <= 0)
            return PROGRESS_NONE;
        struct pollfd watched = {timerd->fd, timerd->output.length ? POLLIN | POLLOUT : POLLIN, 0};
        const struct timespec patience = {(time_t)(left / SECOND), (long)(left % SECOND)};
        if (ppoll(&watched, 1, deadline == NEVER ? NULL : &patience, NULL) < 0)
            return errno == EINTR ? PROGRESS_INTERRUPTED : status_no_memory(timerd);
    }
    return status_fail(timerd, TIMERD_DISCONNECTED, NULL, "%s", timerd->lost);
}

/* A message that cannot be kept would leave a silent gap, so the connection ends there. */
static int lose_message(struct timerd *timerd)
{
    timerd->lost = "an event was lost for lack of memory";
    return status_no_memory(timerd);
}

static bool hold(struct timerd *timerd, const struct incoming *incoming)
{
    const struct held held = {incoming->line.length, incoming->request};
    if (!buffer_room(&timerd->held, sizeof held + held.length))
        return false;
    buffer_add(&timerd->held, (struct text){(const char *)&held, sizeof held});
    buffer_add(&timerd->held, incoming->line);
    return true;
}

static bool take_held(struct timerd *timerd, struct incoming *incoming)
{
    reclaim(&timerd->held, &timerd->held_start);
    if (timerd->held.length == 0)
        return false;
    struct held held;
    const char *start = timerd->held.bytes + timerd->held_start;
    memcpy(&held, start, sizeof held);
    timerd->held_start += sizeof held + held.length;
    incoming_parse((struct text){start + sizeof held, held.length}, incoming);
    incoming->request = held.request;
    return true;
}

int connection_await(struct timerd *timerd, int64_t request, struct incoming *reply)
{
    const nanos deadline = deadline_after(timerd->timeout_ms);
    for (;;) {
        const int progress = receive(timerd, deadline, reply);
        if (progress < 0)
            return progress;
        if (progress == PROGRESS_MESSAGE && reply->request == request)
            return TIMERD_OK;
        if (progress == PROGRESS_MESSAGE && !hold(timerd, reply))
            return lose_message(timerd);
        if (now() >= deadline)
            return status_fail(timerd, TIMERD_TIMED_OUT, NULL,
                               "the daemon did not answer within %d ms", timerd->timeout_ms);
    }
}

int timerd_next(struct timerd *timerd, int timeout_ms, const struct timerd_event **event)
{
    if (event)
        *event = NULL;
    if (!timerd)
        return TIMERD_DISCONNECTED;
    if (!event)
        return status_fail(timerd, TIMERD_INVALID_PARAMS, NULL, "the event pointer is NULL");
    struct incoming incoming;
    if (!take_held(timerd, &incoming)) {
        const int progress = receive(timerd, deadline_after(timeout_ms), &incoming);
        if (progress != PROGRESS_MESSAGE)
            return progress < 0 ? progress : 0;
    }
    if (!incoming_to_event(timerd, &incoming))
        return lose_message(timerd);
    *event = &timerd->event;
    return 1;
}

short timerd_poll_events(const struct timerd *timerd)
{
    if (!timerd)
        return POLLIN;
    /* Events that are already in memory would not make the socket readable. It is writable, though,
     * so asking for that wakes the caller for them. */
    const bool has_events = timerd->held_start < timerd->held.length ||
                            timerd->input.searched < timerd->input.buffer.length || timerd->lost;
    return has_events || timerd->output.length > 0 ? POLLIN | POLLOUT : POLLIN;
}
