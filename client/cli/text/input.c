#include "client/cli/text/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include "proto/protocol.h"

#define CHUNK_BYTES (64 * KIB)

static bool read_all(int fd, struct buffer *file)
{
    for (;;) {
        const ssize_t size = read(fd, allocated(buffer_room(file, CHUNK_BYTES)), CHUNK_BYTES);
        if (size <= 0)
            return size == 0;
        file->length += (size_t)size;
    }
}

/* By its byte order mark, or by the NUL half of a first character that is ASCII. */
static const char *wide_encoding_of(struct text file)
{
    if (file.length < 2)
        return NULL;
    if (memcmp(file.bytes, "\xff\xfe", 2) == 0 || (file.bytes[0] && !file.bytes[1]))
        return "UTF-16LE";
    return memcmp(file.bytes, "\xfe\xff", 2) == 0 || (!file.bytes[0] && file.bytes[1]) ? "UTF-16BE"
                                                                                       : NULL;
}

/* A file that is not what it seemed stays as it was, to be refused line by line. */
static void convert(struct buffer *file, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return;
    struct buffer narrow = {0};
    size_t room = 2 * file->length;
    char *out = allocated(buffer_room(&narrow, room));
    char *in = file->bytes;
    if (iconv(converter, &in, &(size_t){file->length}, &out, &room) != (size_t)-1) {
        narrow.length = (size_t)(out - narrow.bytes);
        buffer_free(file);
        *file = narrow;
    } else {
        buffer_free(&narrow);
    }
    iconv_close(converter);
}

enum status input_read(const char *path, struct buffer *file)
{
    const bool is_standard = !path || strcmp(path, "-") == 0;
    if (!path && isatty(STDIN_FILENO))
        complain("reading timers from the terminal, one a line; Ctrl-D ends");
    const int fd = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = fd >= 0 && read_all(fd, file);
    if (!is_read)
        complain("cannot read %s: %s", is_standard ? "standard input" : path, strerror(errno));
    if (fd >= 0 && !is_standard)
        close(fd);
    const char *encoding = wide_encoding_of(buffer_text(file));
    if (encoding)
        convert(file, encoding);
    /* A file with no LF at all may end its lines with CR alone. */
    if (!memchr(string_of(file), '\n', file->length))
        for (size_t i = 0; i < file->length; i++)
            if (file->bytes[i] == '\r')
                file->bytes[i] = '\n';
    return is_read ? STATUS_DONE : STATUS_REFUSED;
}

enum line_status input_next(struct input *input, struct text *line)
{
    enum line_status status;
    while ((status = lines_next(&input->lines, line)) == LINE_NONE && !input->lines.ended) {
        const size_t rest = input->file.length - input->offset;
        const size_t size = rest < CHUNK_BYTES ? rest : CHUNK_BYTES;
        memcpy(allocated(lines_room(&input->lines, size)), input->file.bytes + input->offset, size);
        lines_add(&input->lines, size);
        input->offset += size;
        if (size == rest)
            lines_end(&input->lines);
    }
    return status;
}
