#include "proto/text.h"

#include <stdint.h>

enum {
    EXCERPT_BYTES = 80
};

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

size_t utf8_length(const char *bytes, size_t available)
{
    if (available == 0)
        return 0;
    const uint8_t lead = (uint8_t)bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (available < length)
        return 0;
    for (size_t i = 1; i < length; i++)
        if (!is_continuation(bytes[i]))
            return 0;

    const uint8_t second = (uint8_t)bytes[1];
    const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
    const bool surrogate = lead == 0xed && second >= 0xa0;
    const bool past_unicode = lead == 0xf4 && second >= 0x90;
    return overlong || surrogate || past_unicode ? 0 : length;
}

bool utf8_is_control(const char *bytes)
{
    const uint8_t lead = (uint8_t)bytes[0];
    return lead < 0x20 || lead == 0x7f || (lead == 0xc2 && (uint8_t)bytes[1] < 0xa0);
}

struct text text_excerpt(struct text text)
{
    if (text.length <= EXCERPT_BYTES)
        return text;
    text.length = EXCERPT_BYTES;
    while (text.length > 0 && is_continuation(text.bytes[text.length]))
        text.length--;
    return text;
}

bool utf8_is_unprintable(const char *bytes)
{
    if ((uint8_t)bytes[0] != 0xe2)
        return utf8_is_control(bytes);
    const int low = ((uint8_t)bytes[1] & 0x3f) << 6 | ((uint8_t)bytes[2] & 0x3f);
    return (low >= 0x28 && low <= 0x2e) || (low >= 0x66 && low <= 0x69);
}

void text_make_printable(char *string)
{
    const size_t end = strlen(string);
    for (size_t at = 0; at < end;) {
        const size_t length = utf8_length(string + at, end - at);
        if (length == 0 || utf8_is_unprintable(string + at))
            string[at++] = '?';
        else
            at += length;
    }
}
