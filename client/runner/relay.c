#include "client/runner/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "client/common/output.h"
#include "client/runner/descriptors.h"
#include "client/runner/log.h"
#include "proto/reader.h"

enum {
    TO_LOG = -1
};

struct relay {
    int source; /* -1 once it has ended */
    int target; /* a descriptor, or TO_LOG */
    struct log_stream stream;
    struct buffer line;    /* for the log: the start of one whose end has not come */
    struct buffer pending; /* for a descriptor */
    size_t written;
    struct transcript *transcript; /* NULL once the run is over */
    bool has_exited;
    int owed; /* what is left of the bytes that were unread when the command exited */
};

static void add(struct relays *relays, struct relay relay)
{
    relays->items = allocated(reallocarray(relays->items, relays->count + 1, sizeof relay));
    relays->items[relays->count++] = relay;
}

bool relays_open(struct relays *relays, struct transcript *transcript,
                 const struct log_source *source, int write_ends[static 2])
{
    int out[2];
    int err[2] = {-1, -1};
    if (pipe2(out, O_CLOEXEC) != 0)
        return false;
    if (source ? (err[1] = fcntl(out[1], F_DUPFD_CLOEXEC, 0)) < 0 : pipe2(err, O_CLOEXEC) != 0) {
        close(out[0]);
        close(out[1]);
        return false;
    }
    struct relay relay = {.source = out[0], .target = STDOUT_FILENO, .transcript = transcript};
    if (source) {
        relay.target = TO_LOG;
        relay.stream = (struct log_stream){.source = *source};
    } else {
        add(relays, relay);
        relay.source = err[0];
        relay.target = STDERR_FILENO;
    }
    add(relays, relay);
    write_ends[0] = out[1];
    write_ends[1] = err[1];
    return true;
}

static void log_lines(struct relay *relay, struct text lines)
{
    if (!log_output(&relay->stream, lines) && relay->transcript)
        relay->transcript->unlogged += (int64_t)lines.length;
    for (; relay->transcript && lines.length > 0; read_part(&lines, '\n'))
        relay->transcript->lines++;
}

/* Logs the lines that are complete or too long, and keeps the rest. */
static void add_to_log(struct relay *relay, struct text news)
{
    AUTO(buffer) joined = relay->line;
    buffer_add(&joined, news);
    struct text rest = {string_of(&joined), joined.length};
    for (;;) {
        size_t size = rest.length < LOG_LONGEST_LINE ? rest.length : LOG_LONGEST_LINE;
        const char *newline = memrchr(rest.bytes, '\n', size);
        if (newline)
            size = (size_t)(newline - rest.bytes) + 1;
        else if (size == rest.length)
            break;
        for (int i = 0; !newline && i < 3 && ((uint8_t)rest.bytes[size] & 0xc0) == 0x80; i++)
            size--; /* not in the middle of a character */
        log_lines(relay, read_bytes(&rest, size));
    }
    relay->line = (struct buffer){0};
    if (rest.length > 0)
        buffer_add(&relay->line, rest);
}

static void end_line(struct relay *relay)
{
    if (relay->line.length > 0)
        log_lines(relay, buffer_text(&relay->line));
    buffer_free(&relay->line);
    log_tell_of_loss(&relay->stream);
}

static void read_some(struct relay *relay)
{
    static char bytes[16 * KIB];
    const ssize_t size = read(relay->source, bytes, sizeof bytes);
    if (size <= 0) {
        close(relay->source);
        relay->source = -1;
        relay->owed = 0;
        end_line(relay);
        return;
    }
    const struct text news = {bytes, (size_t)size};
    relay->owed -= size < relay->owed ? (int)size : relay->owed;
    if (relay->transcript)
        transcript_add(relay->transcript, news);
    if (relay->target != TO_LOG)
        buffer_add(&relay->pending, news);
    else
        add_to_log(relay, news);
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

bool relays_detach(struct relays *relays, struct transcript *transcript)
{
    bool is_complete = true;
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        if (relay->transcript != transcript)
            continue;
        if (!relay->has_exited && relay->source >= 0)
            ioctl(relay->source, FIONREAD, &relay->owed);
        relay->has_exited = true;
        while (relay->owed > 0 && !log_is_busy())
            read_some(relay);
        if (relay->owed > 0) {
            is_complete = false;
            continue;
        }
        end_line(relay);
        relay->transcript = NULL;
    }
    return is_complete;
}

void relays_watch(const struct relays *relays, struct pollfd *watched, nanos *wake)
{
    const bool is_busy = log_is_busy();
    for (size_t i = 0; i < relays->count; i++) {
        const struct relay *relay = &relays->items[i];
        watched[i] = relay->pending.length > 0
                         ? (struct pollfd){relay->target, POLLOUT, 0}
                         : (struct pollfd){is_busy ? -1 : relay->source, POLLIN, 0};
        /* Its run may be waiting only for relays_detach() to be called again. */
        if (relay->has_exited && relay->transcript && !is_busy)
            *wake = 0;
    }
}

static void forget_ended(struct relays *relays)
{
    size_t kept = 0;
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        if (relay->source < 0 && relay->pending.length == 0)
            buffer_free(&relay->pending);
        else
            relays->items[kept++] = *relay;
    }
    relays->count = kept;
}

void relays_move(struct relays *relays, const struct pollfd *watched)
{
    for (size_t step = 0; step < relays->count && !log_is_busy(); step++) {
        const size_t i = relays->turn = (relays->turn + 1) % relays->count;
        struct relay *relay = &relays->items[i];
        if (watched[i].revents && relay->pending.length == 0)
            read_some(relay);
        if (watched[i].revents)
            write_some(relays, relay, 0);
    }
    forget_ended(relays);
}

/* Lets go of those that still have a run, or of those that have none. */
static void abandon(struct relays *relays, bool with_run)
{
    for (size_t i = 0; i < relays->count; i++) {
        struct relay *relay = &relays->items[i];
        if ((relay->transcript != NULL) != with_run)
            continue;
        if (relay->source >= 0)
            close(relay->source);
        relay->source = -1;
        relay->pending.length = 0;
        buffer_free(&relay->line);
    }
    forget_ended(relays);
}

static _Noreturn void serve_alone(struct relays *relays)
{
    prctl(PR_SET_NAME, "timerd-relay");
    abandon(relays, true);
    int *kept = allocated(calloc(relays->count + 3, sizeof *kept));
    for (size_t i = 0; i < relays->count; i++)
        kept[i] = relays->items[i].source;
    kept[relays->count] = STDOUT_FILENO;
    kept[relays->count + 1] = STDERR_FILENO;
    kept[relays->count + 2] = log_inherit();
    descriptors_keep_only(kept, relays->count + 3);
    free(kept);

    struct pollfd *watched = allocated(calloc(relays->count + 1, sizeof *watched));
    for (;;) {
        nanos wake = NEVER;
        watched[relays->count] = log_tend(&wake);
        if (relays->reader_has_gone || (relays->count == 0 && !log_is_busy()))
            _exit(0);
        relays_watch(relays, watched, &wake);
        poll(watched, relays->count + 1, milliseconds_until(wake));
        relays_move(relays, watched);
    }
}

void relays_shed(struct relays *relays, size_t least)
{
    size_t lingering = 0;
    for (size_t i = 0; i < relays->count; i++)
        lingering += !relays->items[i].transcript;
    if (lingering < least)
        return;
    const pid_t pid = fork();
    if (pid == 0)
        serve_alone(relays);
    if (pid > 0)
        abandon(relays, false);
}

void relays_close(struct relays *relays)
{
    for (size_t i = 0; i < relays->count; i++) {
        write_some(relays, &relays->items[i], -1);
        end_line(&relays->items[i]);
    }
    abandon(relays, false);
    free(relays->items);
}
