#include "client/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "proto/emit.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static struct {
    bool colour;
    bool unicode;
    bool can_redraw;
    bool progress_drawn;
} terminal;

static enum without_reader without_reader;

static struct buffer complaint_place;
static struct buffer latest_complaint;
static struct text last_words;

void output_start(void)
{
    /* Otherwise the socket could become standard output. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            exit(STATUS_REFUSED);
    signal(SIGPIPE, SIG_IGN);

    /* Names are UTF-8 in any locale, and wcwidth() must know that to measure them. */
    setlocale(LC_CTYPE, "");
    terminal.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (!terminal.unicode)
        setlocale(LC_CTYPE, "C.UTF-8");

    const bool is_dumb = text_equal(text_of(getenv("TERM")), TEXT("dumb"));
    terminal.colour = isatty(STDOUT_FILENO) && !is_dumb && text_of(getenv("NO_COLOR")).length == 0;
    terminal.can_redraw = isatty(STDERR_FILENO) && !is_dumb;
}

bool output_is_unicode(void)
{
    return terminal.unicode;
}

bool output_has_colour(void)
{
    return terminal.colour;
}

void *allocated(void *memory)
{
    if (!memory) {
        fputs("timerctl: out of memory\n", stderr);
        exit(STATUS_REFUSED);
    }
    return memory;
}

const char *string_of(struct buffer *buffer)
{
    return allocated((void *)buffer_string(buffer));
}

void string_free(char **string)
{
    free(*string);
}

/* The array is full whenever the count is a power of two. */
void *grown(void *array, size_t count, size_t item_size)
{
    return allocated(count & (count - 1) ? array : reallocarray(array, 2 * count + 1, item_size));
}

static unsigned code_point_of(const char *character, size_t length)
{
    unsigned point = (uint8_t)character[0] & (length == 1 ? 0x7fU : 0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        point = point << 6 | ((uint8_t)character[i] & 0x3fU);
    return point;
}

size_t output_columns(void)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

static void add_escaped(struct buffer *out, unsigned control)
{
    if (control == '\n')
        EMIT(out, "\\n");
    else if (control == '\r')
        EMIT(out, "\\r");
    else if (control == '\t')
        EMIT(out, "\\t");
    else
        buffer_printf(out, "\\u%04x", control);
}

static void add_cleaned(struct buffer *out, struct text text, bool escape)
{
    size_t copied = 0;
    for (size_t at = 0; at < text.length;) {
        const char *here = text.bytes + at;
        const size_t length =
            *here >= ' ' && *here <= '~' ? 1 : utf8_length(here, text.length - at);
        if (length > 0 && !(escape && utf8_is_unprintable(here))) {
            at += length;
            continue;
        }
        buffer_add(out, (struct text){text.bytes + copied, at - copied});
        if (length == 0)
            EMIT(out, REPLACEMENT_CHARACTER);
        else
            add_escaped(out, code_point_of(here, length));
        at += length ? length : 1;
        copied = at;
    }
    if (copied < text.length)
        buffer_add(out, (struct text){text.bytes + copied, text.length - copied});
}

void add_visible(struct buffer *out, struct text text)
{
    add_cleaned(out, text, true);
}

void add_repaired(struct buffer *out, struct text text)
{
    add_cleaned(out, text, false);
}

void add_styled(struct buffer *out, enum style style, struct text text)
{
    static const int codes[] = {[STYLE_BOLD] = 1,
                                [STYLE_DIM] = 2,
                                [STYLE_GOOD] = 32,
                                [STYLE_WARNING] = 33,
                                [STYLE_BAD] = 31};
    const bool coloured = terminal.colour && style != STYLE_PLAIN && text.length > 0;
    if (coloured)
        buffer_printf(out, "\033[%dm", codes[style]);
    add_visible(out, text);
    if (coloured)
        EMIT(out, "\033[0m");
}

void add_shell_word(struct buffer *line, struct text word)
{
    bool is_plain = word.length > 0;
    for (size_t i = 0; i < word.length; i++)
        is_plain &=
            (uint8_t)word.bytes[i] > ' ' && !strchr("'\"\\$`*?[]{}()<>|&;#~!", word.bytes[i]);
    buffer_add(line, text_of(is_plain ? "" : "'"));
    for (size_t i = 0; i < word.length; i++)
        buffer_add(line, word.bytes[i] == '\'' ? TEXT("'\\''") : (struct text){word.bytes + i, 1});
    buffer_add(line, text_of(is_plain ? "" : "'"));
}

/* Walks while the text fits in `*columns`; leaves there the columns used, and gives the bytes. */
static size_t measure(struct text text, size_t *columns)
{
    size_t used = 0;
    size_t at = 0;
    while (at < text.length) {
        const size_t length = utf8_length(text.bytes + at, text.length - at);
        const int known = length > 1 ? wcwidth((wchar_t)code_point_of(text.bytes + at, length)) : 1;
        const size_t width = known < 0 ? 1 : (size_t)known;
        if (width > *columns - used)
            break;
        used += width;
        at += length ? length : 1;
    }
    *columns = used;
    return at;
}

size_t text_width(struct text text)
{
    size_t columns = SIZE_MAX;
    measure(text, &columns);
    return columns;
}

struct text text_fitting(struct text text, size_t columns)
{
    return (struct text){text.bytes, measure(text, &columns)};
}

void output_without_reader(enum without_reader choice)
{
    without_reader = choice;
}

void output_lose_reader(void)
{
    if (without_reader == WITHOUT_READER_SUCCEED)
        _exit(STATUS_DONE);
    if (without_reader == WITHOUT_READER_GO_ON && freopen("/dev/null", "w", stdout))
        return;
    fputs("timerctl: stopped early, since nothing reads the output any more\n", stderr);
    _exit(STATUS_REFUSED);
}

static void check_output(void)
{
    if (!ferror(stdout))
        return;
    /* A terminal that has closed gives EIO, but so does a failing disk. */
    const int cause = errno;
    struct pollfd reader = {STDOUT_FILENO, 0, 0};
    if (cause == EPIPE || (poll(&reader, 1, 0) > 0 && (reader.revents & (POLLERR | POLLHUP)))) {
        output_lose_reader();
        return;
    }
    fprintf(stderr, "timerctl: cannot write the output: %s\n", strerror(cause));
    _exit(STATUS_REFUSED);
}

void output_flush(void)
{
    fflush(stdout);
    check_output();
}

void print_line(struct buffer *line)
{
    progress_clear();
    EMIT(line, "\n");
    fputs(string_of(line), stdout);
    check_output();
    line->length = 0;
}

void print_bytes(struct text bytes)
{
    progress_clear();
    fwrite(bytes.bytes, 1, bytes.length, stdout);
    output_flush();
}

void print_text(struct text text)
{
    AUTO(buffer) line = {0};
    add_visible(&line, text);
    print_line(&line);
}

void print_heading(const char *heading, bool is_apart)
{
    AUTO(buffer) line = {0};
    if (is_apart)
        print_line(&line);
    add_styled(&line, STYLE_BOLD, text_of(heading));
    print_line(&line);
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list arguments)
{
    char *text;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted(format, arguments);
    va_end(arguments);
    return text;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_STRING *text = formatted(format, arguments);
    va_end(arguments);
    print_text(text_of(text));
}

static void print_remark(const char *lead, const char *text)
{
    AUTO(buffer) line = {0};
    add_visible(&line, text_of(text));
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s%s\n", lead, string_of(&line));
}

void complain(const char *format, ...)
{
    va_list arguments;
    const char *lead = complaint_place.length ? string_of(&complaint_place) : "timerctl: ";
    va_start(arguments, format);
    AUTO_STRING *text = formatted(format, arguments);
    va_end(arguments);
    print_remark(lead, text);
    latest_complaint.length = 0;
    buffer_printf(&latest_complaint, "%s%s", lead + strlen("timerctl: "), text);
}

const char *complaint_latest(void)
{
    return string_of(&latest_complaint);
}

void complain_at(const char *place)
{
    complaint_place.length = 0;
    if (!place)
        return;
    EMIT(&complaint_place, "timerctl: ");
    add_visible(&complaint_place, text_of(place));
    EMIT(&complaint_place, ": ");
}

static void say_last_words(int number)
{
    const struct text parts[] = {TEXT("\ntimerctl: "), last_words, TEXT("\n")};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        (void)!write(STDERR_FILENO, parts[i].bytes, parts[i].length);
    signal(number, SIG_DFL);
    raise(number);
}

void complain_if_interrupted(const char *message)
{
    last_words = text_of(message);
    if (signal(SIGINT, say_last_words) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}

void hint(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_STRING *text = formatted(format, arguments);
    va_end(arguments);
    print_remark("  ", text);
}

bool progress_is_shown(void)
{
    /* A job in the background would draw over the prompt. */
    const pid_t foreground = terminal.can_redraw ? tcgetpgrp(STDERR_FILENO) : -1;
    return terminal.can_redraw && (foreground <= 0 || foreground == getpgrp());
}

void add_bar(struct buffer *line, double fraction, size_t cells)
{
    for (size_t i = 0; i < cells; i++) {
        const bool filled = (double)i + 0.5 < fraction * (double)cells;
        buffer_add(line, text_of(terminal.unicode ? (filled ? "█" : "░") : (filled ? "#" : "-")));
    }
}

void progress_show(const char *label, double fraction, const char *detail)
{
    if (!progress_is_shown())
        return;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const size_t columns = (size.ws_col ? size.ws_col : 80U) - 1;

    AUTO(buffer) line = {0};
    add_visible(&line, text_fitting(text_of(label), columns / 3));
    buffer_add(&line, terminal.unicode ? TEXT(" ") : TEXT(" ["));
    add_bar(&line, fraction, columns / 3 < 40 ? columns / 3 : 40);
    buffer_add(&line, terminal.unicode ? TEXT(" ") : TEXT("] "));
    add_visible(&line, text_of(detail));
    fprintf(stderr, "\r%.*s\033[K", TEXT_ARGS(text_fitting(buffer_text(&line), columns)));
    terminal.progress_drawn = true;
}

void progress_clear(void)
{
    if (terminal.progress_drawn)
        fputs("\r\033[K", stderr);
    terminal.progress_drawn = false;
}
