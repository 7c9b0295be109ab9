#include "client/runner/scribe.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "client/common/output.h"
#include "client/runner/descriptors.h"

/* Where journald too breaks a line. */
#define LONGEST_LINE (48 * KIB)

/* A stream that is in the middle of a line. */
struct partial {
    struct partial *next;
    struct scribe_header header;
    struct buffer line;
};

struct scribe {
    bool has_journal;
    struct partial *partials;
    struct buffer line;
    struct buffer batch; /* whole lines for standard output */
    int64_t unwritten;   /* lines, since writing last worked */
};

/* The variable is inherited, so it counts only while it names standard output. */
static bool output_is_journal(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 &&
           text_equal(
               text_of(getenv("JOURNAL_STREAM")),
               text_of(
                   phrase_of("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino).text));
}

static bool write_all(int fd, struct text text)
{
    while (text.length > 0) {
        const ssize_t size = write(fd, text.bytes, text.length);
        if (size >= 0)
            text = (struct text){text.bytes + size, text.length - (size_t)size};
        else if (errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static void tell_of_unwritten(struct scribe *scribe)
{
    if (scribe->unwritten > 0)
        complain("%s of output could not be written", format_count(scribe->unwritten, "line").text);
    scribe->unwritten = 0;
}

static void flush(struct scribe *scribe)
{
    if (scribe->batch.length == 0)
        return;
    if (write_all(STDOUT_FILENO, buffer_text(&scribe->batch))) {
        tell_of_unwritten(scribe);
    } else {
        if (scribe->unwritten == 0)
            complain("cannot write the output: %s; commands go on", strerror(errno));
        for (size_t i = 0; i < scribe->batch.length; i++)
            scribe->unwritten += scribe->batch.bytes[i] == '\n';
    }
    scribe->batch.length = 0;
}

/* Tabs stay, and a CRLF is a line's end. Other controls are escaped. */
static void add_as_text(struct buffer *out, struct text line)
{
    if (line.length > 0 && line.bytes[line.length - 1] == '\r')
        line.length--;
    for (const char *tab; (tab = memchr(line.bytes, '\t', line.length));) {
        const size_t before = (size_t)(tab - line.bytes);
        add_visible(out, (struct text){line.bytes, before});
        buffer_add_byte(out, '\t');
        line = (struct text){tab + 1, line.length - before - 1};
    }
    add_visible(out, line);
}

static void send_to_journal(const struct scribe_header *header, struct buffer *message)
{
    char priority[32];
    char name[sizeof "TIMERD_NAME=" + sizeof header->name];
    char identifier[] = "SYSLOG_IDENTIFIER=timerd-runner";
    const struct iovec fields[] = {
        {message->bytes, message->length},
        {identifier, strlen(identifier)},
        {priority, (size_t)snprintf(priority, sizeof priority, "PRIORITY=%d", header->priority)},
        {name, (size_t)snprintf(name, sizeof name, "TIMERD_NAME=%s", header->name.text)},
    };
    sd_journal_sendv(fields, (int)COUNT_OF(fields) - !header->name.text[0]);
}

static void write_line(struct scribe *scribe, const struct scribe_header *header, struct text text)
{
    const bool is_output = header->kind == SCRIBE_OUTPUT && header->name.text[0];
    struct buffer *line = &scribe->line;
    line->length = 0;
    if (scribe->has_journal)
        buffer_add(line, TEXT("MESSAGE="));
    else if (header->kind == SCRIBE_NOTE)
        buffer_add(line, TEXT("timerctl: "));
    if (header->name.text[0] && !(is_output && scribe->has_journal)) {
        add_visible(line, text_of(header->name.text));
        buffer_add(line, TEXT(": "));
    }
    add_as_text(line, text);
    if (scribe->has_journal) {
        send_to_journal(header, line);
        return;
    }
    buffer_add_byte(line, '\n');
    /* A write of up to PIPE_BUF is not mixed with another program's. */
    if (!is_output || scribe->batch.length + line->length > PIPE_BUF)
        flush(scribe);
    if (is_output)
        buffer_add(&scribe->batch, buffer_text(line));
    else
        write_all(STDERR_FILENO, buffer_text(line));
}

/* Takes the stream's entry out of the list, or makes one. */
static struct partial *take_partial(struct scribe *scribe, const struct scribe_header *header)
{
    for (struct partial **slot = &scribe->partials; *slot; slot = &(*slot)->next) {
        struct partial *partial = *slot;
        if (partial->header.stream == header->stream &&
            strcmp(partial->header.name.text, header->name.text) == 0) {
            *slot = partial->next;
            return partial;
        }
    }
    struct partial *partial = allocated(calloc(1, sizeof *partial));
    partial->header = *header;
    partial->header.kind = SCRIBE_OUTPUT;
    return partial;
}

static void end_line(struct scribe *scribe, struct partial *partial)
{
    write_line(scribe, &partial->header, buffer_text(&partial->line));
    partial->line.length = 0;
}

static void add_output(struct scribe *scribe, struct partial *partial, struct text text)
{
    while (text.length > 0) {
        const char *end = memchr(text.bytes, '\n', text.length);
        size_t size = end ? (size_t)(end - text.bytes) : text.length;
        const bool is_too_long = partial->line.length + size > LONGEST_LINE;
        if (is_too_long) {
            size = LONGEST_LINE - partial->line.length;
            for (int i = 0; i < 3 && size > 0 && ((uint8_t)text.bytes[size] & 0xc0) == 0x80; i++)
                size--; /* not in the middle of a character */
        }
        buffer_add(&partial->line, (struct text){text.bytes, size});
        if (end || is_too_long)
            end_line(scribe, partial);
        size += end && !is_too_long;
        text = (struct text){text.bytes + size, text.length - size};
    }
}

static void take_packet(struct scribe *scribe, const struct scribe_header *header, struct text text)
{
    if (header->kind == SCRIBE_NOTE) {
        write_line(scribe, header, text);
        return;
    }
    struct partial *partial = take_partial(scribe, header);
    if (partial->line.length > 0 && (header->lost > 0 || header->kind == SCRIBE_BREAK))
        end_line(scribe, partial);
    if (header->lost > 0)
        write_line(
            scribe, &(struct scribe_header){SCRIBE_NOTE, LOG_WARNING, .name = header->name},
            text_of(phrase_of("%s of output were dropped, because the log was not being read",
                              format_count(header->lost, "byte").text)
                        .text));
    add_output(scribe, partial, text);
    if (partial->line.length > 0) {
        partial->next = scribe->partials;
        scribe->partials = partial;
    } else {
        buffer_free(&partial->line);
        free(partial);
    }
}

_Noreturn void scribe_serve(int socket, int remarks)
{
    static const struct scribe_header remark = {SCRIBE_OUTPUT, LOG_WARNING, .stream = 0};
    static struct {
        struct scribe_header header;
        char text[SCRIBE_TEXT_BYTES];
    } packet;
    struct scribe scribe = {.has_journal = output_is_journal()};
    prctl(PR_SET_NAME, "timerd-scribe");
    descriptors_keep_only((int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, socket, remarks}, 5);

    struct pollfd watched[] = {{socket, POLLIN, 0}, {remarks, POLLIN, 0}};
    while (watched[0].fd >= 0 || watched[1].fd >= 0) {
        poll(watched, COUNT_OF(watched), -1);
        if (watched[0].revents) {
            const ssize_t size = recv(socket, &packet, sizeof packet, 0);
            if (size >= (ssize_t)sizeof packet.header)
                take_packet(&scribe, &packet.header,
                            (struct text){packet.text, (size_t)size - sizeof packet.header});
            else
                watched[0].fd = -1;
        }
        if (watched[1].revents) {
            const ssize_t size = read(remarks, packet.text, sizeof packet.text);
            if (size > 0)
                take_packet(&scribe, &remark, (struct text){packet.text, (size_t)size});
            else
                watched[1].fd = -1;
        }
        flush(&scribe);
    }
    for (struct partial *partial = scribe.partials; partial; partial = partial->next)
        end_line(&scribe, partial);
    flush(&scribe);
    tell_of_unwritten(&scribe);
    _exit(0);
}
