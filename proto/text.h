/* A borrowed run of bytes, not NUL-terminated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `bytes` is NULL for text that is absent, as opposed to empty. */
struct text {
    const char *bytes;
    size_t length;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})
/* The two arguments of a "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).bytes

static inline struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Length of the well-formed UTF-8 character that `bytes` starts with, or 0 if there is none. */
size_t utf8_length(const char *bytes, size_t available);

/* Whether the well-formed character at `bytes` is a C0 or C1 control, or DEL. */
bool utf8_is_control(const char *bytes);

/* The same, or one that breaks a line or turns its direction: U+2028-202E and U+2066-2069. */
bool utf8_is_unprintable(const char *bytes);

/* The start of `text`, short enough to quote in a message and cut between characters. */
struct text text_excerpt(struct text text);

/* Turns control characters, those that rearrange text, and broken UTF-8 into '?', for a message
 * that quotes its input. */
void text_make_printable(char *string);
