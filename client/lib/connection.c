/* Moves bytes both ways. Only poll() ever waits, and always for both directions, so a long run of
 * requests cannot deadlock against its own replies. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "client/lib/internal.h"
#include "proto/name.h"
#include "proto/protocol.h"
#include "proto/scan.h"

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

static nanos deadline_after(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER : moment_on(CLOCK_MONOTONIC) + timeout_ms * MILLISECOND;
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

/* Whether it wrote anything. */
static bool write_some(struct timerd *timerd, struct buffer *output, size_t *written)
{
    const size_t before = *written;
    while (*written < output->length && !timerd->closed_for_writing) {
        const ssize_t sent = send(timerd->fd, output->bytes + *written, output->length - *written,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0)
            *written += (size_t)sent;
        else if (errno == EPIPE || errno == ECONNRESET)
            timerd->closed_for_writing = true; /* its last words may still be there to read */
        else if (errno != EINTR)
            break;
    }
    const bool wrote = *written > before;
    reclaim(output, written);
    return wrote;
}

void connection_flush(struct timerd *timerd)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (reconnect->presence == RESTORING)
        write_some(timerd, &reconnect->line, &reconnect->written);
    else if (reconnect->presence == PRESENT &&
             write_some(timerd, &timerd->output, &timerd->written))
        timerd->maybe_sent = timerd->requests;
}

static short events_to_poll(const struct timerd *timerd)
{
    const struct reconnect *reconnect = &timerd->reconnect;
    const struct buffer *output =
        reconnect->presence == PRESENT ? &timerd->output : &reconnect->line;
    return output->length > 0 && !timerd->closed_for_writing ? POLLIN | POLLOUT : POLLIN;
}

/* Takes a message for the program from what is known or has been read already. */
static bool take_message(struct timerd *timerd, struct incoming *incoming)
{
    while (!timerd->is_lost && !reconnect_take_news(timerd, incoming)) {
        struct text line;
        const enum line_status status = lines_next(&timerd->input, &line);
        if (status == LINE_NONE)
            return false;
        if (status == LINE_TOO_LONG || !incoming_parse(line, incoming)) {
            STATUS_END(timerd, "the other end of the socket does not speak timerd's protocol");
        } else if (incoming->method.bytes) {
            break;
        } else if (timerd->reconnect.presence == RESTORING) {
            reconnect_take_reply(timerd, incoming);
        } else if (!timerd->reconnect.flags || timerd->replies < timerd->maybe_sent) {
            /* Replies come in order, and counting also places those whose id is null. The one that
             * answers no request turns a connection away, which a later try may outlast. */
            incoming->request = ++timerd->replies;
            break;
        }
    }
    if (!timerd->is_lost && !session_note_message(&timerd->session, incoming))
        STATUS_END(timerd, "a reply was lost for lack of memory");
    return !timerd->is_lost;
}

/* 1 if it read something or the connection changed, 0 if nothing is there yet, or a status. */
static int read_more(struct timerd *timerd)
{
    if (timerd->reconnect.presence == AWAY) {
        reconnect_try(timerd);
        return timerd->reconnect.presence != AWAY || timerd->is_lost || reconnect_has_news(timerd);
    }
    char *room = lines_room(&timerd->input, READ_BYTES);
    if (!room)
        return status_no_memory(timerd);
    const ssize_t size = recv(timerd->fd, room, READ_BYTES, MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (size > 0)
        lines_add(&timerd->input, (size_t)size);
    else
        reconnect_note_loss(timerd);
    return 1;
}

/* An `enum progress`, or a status. */
static int receive(struct timerd *timerd, nanos deadline, struct incoming *incoming)
{
    while (!timerd->is_lost) {
        if (take_message(timerd, incoming))
            return PROGRESS_MESSAGE;
        if (timerd->is_lost)
            break;
        connection_flush(timerd);
        const int read = read_more(timerd);
        if (read < 0)
            return read;
        if (read > 0)
            continue;

        const nanos left = deadline - moment_on(CLOCK_MONOTONIC);
        if (left <= 0)
            return PROGRESS_NONE;
        struct pollfd watched = {timerd_fd(timerd), events_to_poll(timerd), 0};
        const struct timespec patience = {(time_t)(left / SECOND), (long)(left % SECOND)};
        if (ppoll(&watched, 1, deadline == NEVER ? NULL : &patience, NULL) < 0)
            return errno == EINTR ? PROGRESS_INTERRUPTED : status_no_memory(timerd);
    }
    return status_lost(timerd);
}

/* A message that cannot be kept would leave a silent gap, so the connection ends there. */
static int lose_message(struct timerd *timerd)
{
    STATUS_END(timerd, "an event was lost for lack of memory");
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

static bool is_cancelled(const struct incoming *incoming, const char *match, int64_t id)
{
    const struct text quoted = scan_find(incoming->body, "name");
    char room[6 * LIMIT_NAME_BYTES + 2]; /* for a name with every byte escaped */
    int64_t own_id = 0;
    if (!text_equal(incoming->method, TEXT("\"timer.fired\"")) ||
        scan_type_of(quoted) != SCAN_STRING || quoted.length > sizeof room)
        return false;
    /* Of those that a pattern matches, one that had ended was not cancelled. */
    if (strchr(match, '*') && text_equal(scan_find(incoming->body, "last"), TEXT("true")))
        return false;
    scan_integer(scan_find(incoming->body, "id"), &own_id);
    return (id == 0 || own_id == id) && pattern_match(text_of(match), scan_string(quoted, room));
}

void connection_drop_firings(struct timerd *timerd, const char *match, int64_t id)
{
    char *bytes = timerd->held.bytes;
    size_t kept = timerd->held_start;
    for (size_t at = kept, size; at < timerd->held.length; at += size) {
        struct held held;
        struct incoming incoming;
        memcpy(&held, bytes + at, sizeof held);
        size = sizeof held + held.length;
        incoming_parse((struct text){bytes + at + sizeof held, held.length}, &incoming);
        if (is_cancelled(&incoming, match, id))
            continue;
        memmove(bytes + kept, bytes + at, size);
        kept += size;
    }
    timerd->held.length = kept;
}

/* A request that has not left by now is taken back, or it could take effect hours later. */
static int time_out(struct timerd *timerd, int64_t request)
{
    struct buffer *output = &timerd->output;
    if (timerd->reconnect.presence == PRESENT || output->length == 0)
        return STATUS_FAIL(timerd, TIMERD_TIMED_OUT, NULL, "the daemon did not answer within %d ms",
                           timerd->timeout_ms);
    const char *end_of_others = memrchr(output->bytes, '\n', output->length - 1);
    output->length = end_of_others ? (size_t)(end_of_others + 1 - output->bytes) : 0;
    session_withdraw(&timerd->session, request);
    timerd->requests--;
    return STATUS_FAIL(timerd, TIMERD_TIMED_OUT, NULL, "the daemon did not come back within %d ms",
                       timerd->timeout_ms);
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
        if (moment_on(CLOCK_MONOTONIC) >= deadline)
            return time_out(timerd, request);
    }
}

int timerd_next(struct timerd *timerd, int timeout_ms, const struct timerd_event **event)
{
    if (event)
        *event = NULL;
    if (!timerd)
        return TIMERD_DISCONNECTED;
    if (!event)
        return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, NULL, "the event pointer is NULL");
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
     * so asking for that wakes the caller for them. With no socket, the next try does. */
    const bool has_events = timerd->held_start < timerd->held.length ||
                            timerd->input.searched < timerd->input.buffer.length ||
                            timerd->is_lost || reconnect_has_news(timerd);
    if (has_events)
        return POLLIN | POLLOUT;
    return events_to_poll(timerd);
}
