#include "client/cli/text/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/common/format.h"

#define PIECE_BYTES (64 * KIB)
#define LARGEST_WHOLE_BYTES (16 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

const char *input_name(const char *path)
{
    return is_standard(path) ? "standard input" : path;
}

static bool give_up(struct input *input, const char *cause)
{
    input->has_failed = input->has_ended = true;
    return FAIL(false, "cannot read %s: %s", input->name, cause);
}

bool input_open(struct input *input, const char *path, int64_t limit)
{
    if (!path && isatty(STDIN_FILENO))
        complain("reading from the terminal; Ctrl-D ends");
    *input = (struct input){.name = input_name(path), .limit = limit};
    input->fd = is_standard(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (input->fd < 0 || fstat(input->fd, &file) != 0)
        return give_up(input, strerror(errno));
    input->size = S_ISREG(file.st_mode) ? file.st_size : 0;
    return true;
}

void input_close(struct input *input)
{
    if (input->fd > STDIN_FILENO)
        close(input->fd);
    if (input->is_wide)
        iconv_close(input->converter);
    buffer_free(&input->unconverted);
}

static bool read_piece(struct input *input)
{
    struct buffer *piece = &input->unconverted;
    while (piece->length < PIECE_BYTES && !input->has_ended) {
        const ssize_t size =
            read(input->fd, allocated(buffer_room(piece, PIECE_BYTES)), PIECE_BYTES);
        if (size < 0)
            return give_up(input, strerror(errno));
        input->has_ended = size == 0;
        input->offset += size;
        piece->length += (size_t)size;
        if (input->offset > input->limit || input->size > input->limit)
            return give_up(
                input,
                phrase_of("it is larger than %s; split it", format_bytes(input->limit).text).text);
    }
    return true;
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

/* Half a character at the end of a piece waits for the next. */
static bool convert(struct input *input, struct buffer *text)
{
    struct buffer *piece = &input->unconverted;
    size_t room = 2 * piece->length;
    char *out = allocated(buffer_room(text, room));
    char *in = piece->bytes;
    if (iconv(input->converter, &in, &piece->length, &out, &room) == (size_t)-1 &&
        (errno != EINVAL || input->has_ended))
        return give_up(input, "it starts as UTF-16 but does not go on so; save it as UTF-8");
    text->length = (size_t)(out - text->bytes);
    memmove(piece->bytes, in, piece->length);
    return true;
}

static void take_first_piece(struct input *input, struct buffer *text, size_t start)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    char *piece = text->bytes + start;
    if (text->length - start >= mark && memcmp(piece, BYTE_ORDER_MARK, mark) == 0) {
        text->length -= mark;
        memmove(piece, piece + mark, text->length - start);
    }
    input->has_bare_returns =
        memchr(piece, '\r', text->length - start) && !memchr(piece, '\n', text->length - start);
}

bool input_more(struct input *input, struct buffer *text)
{
    const bool is_first = input->offset == 0;
    const size_t start = text->length;
    if (input->has_ended || !read_piece(input))
        return false;
    const char *encoding = is_first ? wide_encoding_of(buffer_text(&input->unconverted)) : NULL;
    if (encoding) {
        input->converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)input->converter == -1)
            return give_up(input, "it is UTF-16, which this system cannot convert");
        input->is_wide = true;
    }
    if (!input->is_wide) {
        buffer_add(text, buffer_text(&input->unconverted));
        input->unconverted.length = 0;
    } else if (!convert(input, text)) {
        return false;
    }
    string_of(text);
    if (is_first)
        take_first_piece(input, text, start);
    for (size_t i = start; input->has_bare_returns && i < text->length; i++)
        if (text->bytes[i] == '\r')
            text->bytes[i] = '\n';
    return true;
}

enum status input_read(const char *path, struct buffer *text)
{
    struct input input;
    for (input_open(&input, path, LARGEST_WHOLE_BYTES); input_more(&input, text);)
        continue;
    input_close(&input);
    return input.has_failed ? STATUS_REFUSED : STATUS_DONE;
}

enum status input_read_from(int fd, const char *name, struct buffer *text)
{
    struct input input = {name, fd, .limit = LARGEST_WHOLE_BYTES};
    while (input_more(&input, text))
        continue;
    input.fd = -1;
    input_close(&input);
    return input.has_failed ? STATUS_REFUSED : STATUS_DONE;
}
