#include "proto/reader.h"

static int lower_case(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

bool read_literal(struct text *rest, const char *literal)
{
    size_t length = 0;
    for (; literal[length] != '\0'; length++)
        if (length == rest->length ||
            lower_case(rest->bytes[length]) != lower_case(literal[length]))
            return false;
    read_bytes(rest, length);
    return true;
}

/* Text pasted from a web page often has U+00A0 for a space. */
static size_t space_length(struct text text, size_t at)
{
    if (at >= text.length)
        return 0;
    const char byte = text.bytes[at];
    if (byte == ' ' || (byte >= '\t' && byte <= '\r'))
        return 1;
    return byte == '\xc2' && at + 1 < text.length && text.bytes[at + 1] == '\xa0' ? 2 : 0;
}

bool read_spaces(struct text *rest)
{
    size_t length = 0;
    while (space_length(*rest, length) > 0)
        length += space_length(*rest, length);
    return read_bytes(rest, length).length > 0;
}

struct text read_digits(struct text *rest)
{
    size_t length = 0;
    while (length < rest->length && ascii_is_digit(rest->bytes[length]))
        length++;
    return read_bytes(rest, length);
}

struct text read_letters(struct text *rest)
{
    size_t length = 0;
    while (length < rest->length && space_length(*rest, length) == 0 &&
           (ascii_is_letter(rest->bytes[length]) || (uint8_t)rest->bytes[length] >= 0x80))
        length++;
    return read_bytes(rest, length);
}

struct text read_word(struct text *rest)
{
    size_t length = 0;
    while (length < rest->length && space_length(*rest, length) == 0)
        length++;
    const struct text word = read_bytes(rest, length);
    read_spaces(rest);
    return word;
}

struct text read_part(struct text *rest, char separator)
{
    size_t length = 0;
    while (length < rest->length && rest->bytes[length] != separator)
        length++;
    const struct text part = read_bytes(rest, length);
    if (!read_byte(rest, separator))
        *rest = (struct text){0};
    return part;
}

bool read_number(struct text *rest, size_t fewest, size_t most, int32_t *number)
{
    const struct text digits = read_digits(rest);
    if (digits.length < fewest || digits.length > most || digits.length > 9)
        return false;
    *number = 0;
    for (size_t i = 0; i < digits.length; i++)
        *number = *number * 10 + (digits.bytes[i] - '0');
    return true;
}

struct text text_trimmed(struct text text)
{
    read_literal(&text, "\xef\xbb\xbf");
    read_spaces(&text);
    for (;;) {
        if (text.length >= 1 && space_length(text, text.length - 1) == 1)
            text.length -= 1;
        else if (text.length >= 2 && space_length(text, text.length - 2) == 2)
            text.length -= 2;
        else
            return text;
    }
}

bool text_is_word(struct text text, const char *word)
{
    return read_literal(&text, word) && text.length == 0;
}

bool text_has_byte(struct text text, char byte)
{
    return text.length > 0 && memchr(text.bytes, byte, text.length) != NULL;
}
