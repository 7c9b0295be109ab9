#include "proto/token.h"

#include "proto/reader.h"

/* A run of spaces or digits can fill a whole line, so it is skipped a block at a time. */
static inline bool holds_for_all(token_block test)
{
    uint64_t halves[2];
    memcpy(halves, &test, sizeof halves);
    return (halves[0] & halves[1]) == UINT64_MAX;
}

const char *token_skip_spaces(const char *at, const char *end)
{
    for (token_block bytes; end - at >= (ptrdiff_t)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        if (!holds_for_all((bytes == ' ') | (bytes == '\t') | (bytes == '\r') | (bytes == '\n')))
            break;
    }
    while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
        at++;
    return at;
}

__attribute__((cold)) static const char *skip_many_digits(const char *at, const char *end)
{
    for (token_block bytes; end - at >= (ptrdiff_t)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        if (!holds_for_all((bytes >= '0') & (bytes <= '9')))
            break;
    }
    return at;
}

static inline const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && ascii_is_digit(*at))
        if (++at - start == sizeof(token_block))
            at = skip_many_digits(at, end);
    return at;
}

static const char *number_end(const char *at, const char *end)
{
    const char *digits = at + (*at == '-');
    at = skip_digits(digits, end);
    if (at == digits || (at - digits > 1 && *digits == '0'))
        return NULL;
    if (at < end && *at == '.') {
        digits = at + 1;
        at = skip_digits(digits, end);
    }
    if (at > digits && at < end && (*at == 'e' || *at == 'E')) {
        digits = at + 1;
        digits += digits < end && (*digits == '+' || *digits == '-');
        at = skip_digits(digits, end);
    }
    return at > digits ? at : NULL;
}

static inline const char *word_end(const char *at, const char *end, struct text word)
{
    const size_t left = (size_t)(end - at);
    const bool is_word = left >= word.length && memcmp(at, word.bytes, word.length) == 0 &&
                         (left == word.length || !ascii_is_letter(at[word.length]));
    return is_word ? at + word.length : NULL;
}

const char *token_literal_end(const char *at, const char *end)
{
    if (at == end)
        return NULL;
    switch (*at) {
    case 't':
        return word_end(at, end, TEXT("true"));
    case 'f':
        return word_end(at, end, TEXT("false"));
    case 'n':
        return word_end(at, end, TEXT("null"));
    default:
        return number_end(at, end);
    }
}

/* The value of four hexadecimal digits, or -1. */
static int32_t read_hex(const char *digits)
{
    int32_t value = 0;
    for (size_t i = 0; i < 4; i++) {
        const int letter = digits[i] | 0x20;
        if (digits[i] >= '0' && digits[i] <= '9')
            value = value * 16 + (digits[i] - '0');
        else if (letter >= 'a' && letter <= 'f')
            value = value * 16 + (letter - 'a' + 10);
        else
            return -1;
    }
    return value;
}

/* The code of the \u escape at `at`, or -1 if there is none. */
static int32_t read_code(const char *at, const char *end)
{
    return end - at >= 6 && at[0] == '\\' && at[1] == 'u' ? read_hex(at + 2) : -1;
}

static bool is_surrogate(int32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

static bool is_pair(int32_t code, const char *next, const char *end)
{
    return (code & ~0x3ff) == 0xd800 && (read_code(next, end) & ~0x3ff) == 0xdc00;
}

/* What the letter after a backslash stands for; NUL for 'u' and for what is no escape. */
static char unescaped(char letter)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *found = strchrnul(letters, letter);
    return meanings[found - letters];
}

/* The length of the escape at `at`, or 0 if it is broken. A surrogate pair is one escape. */
static size_t escape_length(const char *at, const char *end, struct token_oddities *oddities)
{
    if (end - at >= 2 && unescaped(at[1]))
        return 2;
    const int32_t code = read_code(at, end);
    if (code < 0)
        return 0;
    if (is_pair(code, at + 6, end))
        return 12;
    if (is_surrogate(code) && !oddities->half)
        oddities->half = at;
    oddities->has_nul |= code == 0;
    return 6;
}

const char *token_string_stop(const char *at, const char *pause, const char *end,
                              struct token_oddities *oddities)
{
    while ((at = token_skip_ordinary(at, pause)) < pause && *at != '"') {
        const uint8_t byte = (uint8_t)*at;
        const size_t length = byte == '\\'   ? escape_length(at, end, oddities)
                              : byte >= 0x80 ? utf8_length(at, (size_t)(end - at))
                                             : 0;
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

static char *put_utf8(char *out, int32_t code)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[trailing] | code >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; i--)
        *out++ = (char)(0x80 | ((code >> (6 * i)) & 0x3f));
    return out;
}

struct text token_unescape(const char *at, const char *end, char *room)
{
    char *out = room;
    while (at < end) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] != 'u') {
            *out++ = unescaped(at[1]);
            at += 2;
        } else {
            int32_t code = read_hex(at + 2);
            at += 6;
            if (is_pair(code, at, end)) {
                code = 0x10000 + ((code & 0x3ff) << 10) + (read_hex(at + 2) & 0x3ff);
                at += 6;
            }
            out = put_utf8(out, code);
        }
    }
    return (struct text){room, (size_t)(out - room)};
}
