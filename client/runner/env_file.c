/* A file is a list of KEY=VALUE lines, blank lines, and comments that start with '#' or ';'. A
 * value is any number of quoted parts and then an unquoted one, with the spaces around each left
 * out:
 *
 *     A='as it is' "with \"escapes\""  and 'this' too     gives   as it iswith "escapes"and 'this'
 * too
 *
 * Nothing is expanded. systemd passes over a line that it cannot read, and the command would then
 * run without its password, so here that is a fault. */
#include "client/runner/env_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/common/output.h"
#include "proto/protocol.h"
#include "proto/reader.h"

#define LARGEST_FILE MIB

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static void skip_blanks(struct text *rest)
{
    while (is_blank(read_peek(*rest)))
        read_bytes(rest, 1);
}

/* Every line's end becomes '\n'. Returns what is wrong, or NULL. */
static const char *read_contents(const char *path, struct buffer *contents)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return strerror(errno);
    int byte;
    for (int last = 0; (byte = getc(file)) > 0 && contents->length <= LARGEST_FILE; last = byte)
        if (byte != '\n' || last != '\r')
            buffer_add_byte(contents, (char)(byte == '\r' ? '\n' : byte));
    const char *problem = ferror(file)                      ? strerror(errno)
                          : byte == 0                       ? "it has a NUL byte; save it as UTF-8"
                          : contents->length > LARGEST_FILE ? "it is larger than 1 MiB"
                                                            : NULL;
    fclose(file);
    return problem;
}

static struct text read_name(struct text *rest)
{
    size_t length = 0;
    while (length < rest->length &&
           (ascii_is_letter(rest->bytes[length]) || rest->bytes[length] == '_' ||
            (length > 0 && ascii_is_digit(rest->bytes[length]))))
        length++;
    const struct text name = read_bytes(rest, length);
    skip_blanks(rest);
    return name;
}

/* False if the quote is not closed. */
static bool read_quoted(struct text *rest, struct buffer *value)
{
    const char quote = *read_bytes(rest, 1).bytes;
    while (rest->length > 0 && read_peek(*rest) != quote) {
        if (quote == '"' && read_byte(rest, '\\')) {
            if (rest->length == 0 || read_byte(rest, '\n'))
                continue;
            if (!strchr("\"\\`$", read_peek(*rest)))
                buffer_add_byte(value, '\\');
        }
        buffer_add(value, read_bytes(rest, 1));
    }
    return read_byte(rest, quote);
}

static void read_unquoted(struct text *rest, struct buffer *value)
{
    size_t kept = value->length;
    while (rest->length > 0 && !read_byte(rest, '\n')) {
        const bool is_escaped = read_byte(rest, '\\');
        if (rest->length > 0 && !read_byte(rest, '\n'))
            buffer_add(value, read_bytes(rest, 1));
        if (is_escaped || !is_blank(rest->bytes[-1]))
            kept = value->length;
    }
    value->length = kept;
}

/* Returns what is wrong, or NULL. */
static const char *read_assignment(struct text *rest, struct buffer *key, struct buffer *value)
{
    struct text name = read_name(rest);
    /* As in a file that a shell reads too. */
    if (text_equal(name, TEXT("export")) && read_peek(*rest) != '=')
        name = read_name(rest);
    if (name.length == 0 || !read_byte(rest, '='))
        return "it is not KEY=VALUE, with a key of letters, digits and '_'";
    buffer_add(key, name);
    for (skip_blanks(rest); read_peek(*rest) == '"' || read_peek(*rest) == '\''; skip_blanks(rest))
        if (!read_quoted(rest, value))
            return "a quote is not closed";
    read_unquoted(rest, value);
    return setenv(string_of(key), string_of(value), 1) == 0 ? NULL : strerror(errno);
}

bool env_file_load(const char *path)
{
    AUTO(buffer) contents = {0};
    AUTO(buffer) key = {0};
    AUTO(buffer) value = {0};
    const char *problem = read_contents(path, &contents);
    if (problem)
        complain("cannot read the env-file '%s': %s", path, problem);
    struct text rest = {string_of(&contents), contents.length};
    read_literal(&rest, "\xef\xbb\xbf");
    while (!problem && (read_spaces(&rest), rest.length > 0)) {
        const char *start = rest.bytes;
        key.length = value.length = 0;
        if (*start == '#' || *start == ';') {
            read_part(&rest, '\n');
        } else if ((problem = read_assignment(&rest, &key, &value))) {
            size_t line = 1;
            for (const char *at = contents.bytes; at < start; at++)
                line += *at == '\n';
            complain("cannot read the env-file '%s': line %zu: %s", path, line, problem);
        }
    }
    return !problem;
}
