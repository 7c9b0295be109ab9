#include "client/runner/log_writer.h"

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
#include <syslog.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "client/common/output.h"
#include "client/runner/descriptors.h"
#include "proto/reader.h"

struct writer {
    bool has_journal;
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

static void tell_of_unwritten(struct writer *writer)
{
    if (writer->unwritten > 0)
        complain("%s of output could not be written", format_count(writer->unwritten, "line").text);
    writer->unwritten = 0;
}

static void flush(struct writer *writer)
{
    if (writer->batch.length == 0)
        return;
    if (write_all(STDOUT_FILENO, buffer_text(&writer->batch))) {
        tell_of_unwritten(writer);
    } else {
        if (writer->unwritten == 0)
            complain("cannot write the output: %s; commands go on", strerror(errno));
        for (size_t i = 0; i < writer->batch.length; i++)
            writer->unwritten += writer->batch.bytes[i] == '\n';
    }
    writer->batch.length = 0;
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

static void send_to_journal(const struct log_header *header, struct buffer *message)
{
    static const char *const entries[] = {"start", "output", "note", "end"};
    const struct log_source *source = &header->source;
    AUTO(buffer) lines = {0};
    buffer_printf(&lines, "SYSLOG_IDENTIFIER=timerd-runner\nPRIORITY=%d", header->priority);
    if (source->name.text[0])
        buffer_printf(&lines, "\nTIMERD_NAME=%s", source->name.text);
    if (!sd_id128_is_null(source->run))
        buffer_printf(&lines,
                      "\nTIMERD_RUN=" SD_ID128_FORMAT_STR "\nTIMERD_ENTRY=%s\nTIMERD_ID=%" PRId64
                      "\nTIMERD_SEQ=%" PRId64 "\nTIMERD_ATTEMPT=%" PRId64,
                      SD_ID128_FORMAT_VAL(source->run), entries[header->entry], source->id,
                      source->seq, source->attempt);
    if (header->entry == LOG_ENTRY_END)
        buffer_printf(&lines, "\nTIMERD_LINES=%" PRId64, source->lines);
    struct iovec fields[10] = {{message->bytes, message->length}};
    size_t count = 1;
    for (struct text rest = buffer_text(&lines); rest.bytes && count < COUNT_OF(fields); count++) {
        const struct text field = read_part(&rest, '\n');
        fields[count] = (struct iovec){(void *)field.bytes, field.length};
    }
    sd_journal_sendv(fields, (int)count);
}

static void write_line(struct writer *writer, const struct log_header *header, struct text text)
{
    const bool is_output = header->entry == LOG_ENTRY_OUTPUT && header->source.name.text[0];
    struct buffer *line = &writer->line;
    line->length = 0;
    if (writer->has_journal)
        buffer_add(line, TEXT("MESSAGE="));
    else if (header->entry != LOG_ENTRY_OUTPUT)
        buffer_add(line, TEXT("timerctl: "));
    if (header->source.name.text[0] && !(is_output && writer->has_journal)) {
        add_visible(line, text_of(header->source.name.text));
        buffer_add(line, TEXT(": "));
    }
    add_as_text(line, text);
    if (writer->has_journal) {
        send_to_journal(header, line);
        return;
    }
    buffer_add_byte(line, '\n');
    /* A write of up to PIPE_BUF is not mixed with another program's. */
    if (!is_output || writer->batch.length + line->length > PIPE_BUF)
        flush(writer);
    if (is_output)
        buffer_add(&writer->batch, buffer_text(line));
    else
        write_all(STDERR_FILENO, buffer_text(line));
}

/* False once the descriptor has ended. */
static bool take_packet(struct writer *writer, int fd, bool has_header)
{
    static struct {
        struct log_header header;
        char text[LOG_LONGEST_LINE];
    } packet;
    packet.header = (struct log_header){.entry = LOG_ENTRY_OUTPUT, .priority = LOG_WARNING};
    const ssize_t size = has_header
                             ? read(fd, &packet, sizeof packet) - (ssize_t)sizeof packet.header
                             : read(fd, packet.text, sizeof packet.text);
    if (size <= 0)
        return false;
    for (struct text rest = {packet.text, (size_t)size}; rest.length > 0;)
        write_line(writer, &packet.header, read_part(&rest, '\n'));
    flush(writer);
    return true;
}

_Noreturn void log_writer_serve(int socket, int remarks)
{
    struct writer writer = {.has_journal = output_is_journal()};
    prctl(PR_SET_NAME, "timerd-log");
    descriptors_keep_only((int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, socket, remarks}, 5);

    struct pollfd watched[] = {{socket, POLLIN, 0}, {remarks, POLLIN, 0}};
    while (watched[0].fd >= 0 || watched[1].fd >= 0) {
        poll(watched, COUNT_OF(watched), -1);
        for (size_t i = 0; i < COUNT_OF(watched); i++)
            if (watched[i].revents && !take_packet(&writer, watched[i].fd, watched[i].fd == socket))
                watched[i].fd = -1;
    }
    tell_of_unwritten(&writer);
    _exit(0);
}
