#include "client/runner/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/common/output.h"

#define PATIENCE (2 * SECOND)
/* poll() reports room only when most of the socket's buffer is free. */
#define RETRY_INTERVAL (100 * MILLISECOND)
#define BACKLOG_BYTES (128 * KIB)

static struct {
    int socket; /* -1 while the log is not open */
    int standard_error;
    pid_t writer;
    struct buffer backlog; /* packets that the socket had no room for, each after its size */
    nanos stalled_at;      /* when the reader counts as stalled, if the backlog has not moved */
    int64_t lost_notes;
} state = {.socket = -1, .standard_error = -1};

static bool start_writer(void)
{
    int ends[2];
    int remarks[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    if (pipe2(remarks, O_CLOEXEC | O_NONBLOCK) != 0) {
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    const pid_t writer = fork();
    if (writer == 0) {
        dup2(state.standard_error, STDERR_FILENO);
        log_writer_serve(ends[1], remarks[0]);
    }
    if (writer > 0) {
        dup2(remarks[1], STDERR_FILENO);
        if (state.socket >= 0)
            close(state.socket);
        state.socket = ends[0];
        state.writer = writer;
    } else {
        close(ends[0]);
    }
    close(ends[1]);
    close(remarks[0]);
    close(remarks[1]);
    return writer > 0;
}

bool log_open(void)
{
    state.standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return state.standard_error >= 0 && start_writer();
}

static bool send_packet(struct text packet)
{
    const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    if (send(state.socket, packet.bytes, packet.length, flags) >= 0)
        return true;
    /* A writer that something has killed is replaced. */
    return (errno == EPIPE || errno == ECONNRESET) && state.standard_error >= 0 && start_writer() &&
           send(state.socket, packet.bytes, packet.length, flags) >= 0;
}

static void send_backlog(void)
{
    struct buffer *backlog = &state.backlog;
    size_t sent = 0;
    while (sent < backlog->length) {
        size_t size;
        memcpy(&size, backlog->bytes + sent, sizeof size);
        if (!send_packet((struct text){backlog->bytes + sent + sizeof size, size}))
            break;
        sent += sizeof size + size;
    }
    if (sent == 0)
        return;
    backlog->length -= sent;
    memmove(backlog->bytes, backlog->bytes + sent, backlog->length);
    state.stalled_at = moment_on(CLOCK_MONOTONIC) + PATIENCE;
}

static bool post(const struct log_header *header, struct text text)
{
    struct buffer *backlog = &state.backlog;
    const size_t size = sizeof *header + text.length;
    if (backlog->length + size > BACKLOG_BYTES || !buffer_room(backlog, sizeof size + size))
        return false;
    if (backlog->length == 0)
        state.stalled_at = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    buffer_add(backlog, (struct text){(const char *)&size, sizeof size});
    buffer_add(backlog, (struct text){(const char *)header, sizeof *header});
    buffer_add(backlog, text);
    send_backlog();
    return true;
}

void log_say(enum log_entry entry, int priority, const struct log_source *source,
             const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_make_printable(text);
    const struct log_header header = {entry, priority, *source};
    if (state.socket >= 0)
        state.lost_notes += !post(&header, text_of(text));
    else if (priority < LOG_INFO)
        complain("%s: %s", source->name.text, text);
}

bool log_is_busy(void)
{
    return state.backlog.length > 0 && moment_on(CLOCK_MONOTONIC) < state.stalled_at;
}

void log_tell_of_loss(struct log_stream *stream)
{
    if (stream->lost > 0)
        log_say(LOG_ENTRY_NOTE, LOG_WARNING, &stream->source,
                "%s of output were dropped, because the log was not being read",
                format_count(stream->lost, "byte").text);
    stream->lost = 0;
}

bool log_output(struct log_stream *stream, struct text lines)
{
    if (state.backlog.length == 0 || log_is_busy()) {
        log_tell_of_loss(stream);
        if (post(&(struct log_header){LOG_ENTRY_OUTPUT, LOG_INFO, stream->source}, lines))
            return true;
    }
    stream->lost += (int64_t)lines.length;
    return false;
}

struct pollfd log_tend(nanos *wake)
{
    send_backlog();
    if (state.backlog.length == 0 && state.lost_notes > 0) {
        const int64_t count = state.lost_notes;
        state.lost_notes = 0;
        log_say(LOG_ENTRY_NOTE, LOG_WARNING, &(struct log_source){0},
                "%s dropped, because the log was not being read",
                format_count(count, "message").text);
    }
    if (log_is_busy())
        *wake = nanos_min(*wake, moment_on(CLOCK_MONOTONIC) + RETRY_INTERVAL);
    return (struct pollfd){state.backlog.length > 0 ? state.socket : -1, POLLOUT, 0};
}

int log_inherit(void)
{
    state.backlog.length = 0;
    state.lost_notes = 0;
    state.standard_error = -1;
    return state.socket;
}

void log_swap_standard_error(void)
{
    const int other = state.standard_error;
    state.standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(other, STDERR_FILENO);
    close(other);
}

void log_close(void)
{
    if (state.socket < 0)
        return;
    while (log_is_busy()) {
        nanos wake = NEVER;
        struct pollfd room = log_tend(&wake);
        if (wake != NEVER)
            poll(&room, 1, milliseconds_until(wake));
    }
    dup2(state.standard_error, STDERR_FILENO);
    close(state.standard_error);
    close(state.socket);
    state.socket = -1;
    buffer_free(&state.backlog);
    const nanos deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    while (waitpid(state.writer, NULL, WNOHANG) == 0 && moment_on(CLOCK_MONOTONIC) < deadline)
        poll(NULL, 0, 1);
}
