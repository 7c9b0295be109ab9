/* Consumes text from the front, for the parsers of what people type. ASCII, whatever the locale. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

static inline bool ascii_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool ascii_is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* The next byte, or NUL at the end. */
static inline char read_peek(struct text rest)
{
    if (rest.length == 0)
        return '\0';
    return rest.bytes[0];
}

/* The next `length` bytes, which must be there. */
static inline struct text read_bytes(struct text *rest, size_t length)
{
    const struct text taken = {rest->bytes, length};
    if (length > 0)
        *rest = (struct text){rest->bytes + length, rest->length - length};
    return taken;
}

/* Consumes `byte` if it is next. */
static inline bool read_byte(struct text *rest, char byte)
{
    if (rest->length == 0 || rest->bytes[0] != byte)
        return false;
    read_bytes(rest, 1);
    return true;
}

/* Consumes `literal`, in any case, if it is next. */
bool read_literal(struct text *rest, const char *literal);

/* Consumes white space, no-break spaces included; false if there was none. */
bool read_spaces(struct text *rest);

/* Each of these is a run, perhaps empty. Letters include all that is not ASCII or a space. */
struct text read_digits(struct text *rest);
struct text read_letters(struct text *rest);

/* Up to the next white space, which is consumed too. */
struct text read_word(struct text *rest);

/* Up to the next `separator`, which is consumed too. After the last part, `rest` is absent. */
struct text read_part(struct text *rest, char separator);

/* Reads `fewest` to `most` digits, and no more than nine; false if the run has another length. */
bool read_number(struct text *rest, size_t fewest, size_t most, int32_t *number);

/* Without white space at either end, or a leading byte order mark. */
struct text text_trimmed(struct text text);

/* Whether `text` is `word`, in any case. */
bool text_is_word(struct text text, const char *word);

bool text_has_byte(struct text text, char byte);
