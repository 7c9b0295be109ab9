#include "proto/scan.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum {
    PLAIN_DEPTH = 32,
    PLAIN_INTEGER_DIGITS = 18, /* cannot overflow 64 bits */
    PLAIN_EXPONENT_DIGITS = 2, /* cannot overflow a double, after so few digits */
};

static bool give_up(struct scanner *scanner)
{
    scanner->gave_up = true;
    scanner->at = scanner->end;
    return false;
}

/* The next byte that is not a space, or NUL at the end. */
static inline char peek(struct scanner *scanner)
{
    for (; scanner->at < scanner->end; scanner->at++) {
        const char byte = *scanner->at;
        if (byte > ' ' || (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n'))
            return byte;
    }
    return '\0';
}

static inline bool take(struct scanner *scanner, char byte)
{
    if (peek(scanner) != byte)
        return false;
    scanner->at++;
    return true;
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

static bool is_surrogate(int32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

/* What the letter after a backslash stands for; NUL for 'u' and for what is no escape. */
static char unescaped(char letter)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *found = strchrnul(letters, letter);
    return meanings[found - letters];
}

/* The length of the escape at `at`, or 0 to give up. */
static size_t escape_length(const struct scanner *scanner, const char *at)
{
    if (scanner->end - at >= 2 && unescaped(at[1]))
        return 2;
    if (scanner->end - at < 6 || at[1] != 'u')
        return 0;
    const int32_t code = read_hex(at + 2);
    const bool is_corner = code == 0 || is_surrogate(code);
    return code < 0 || (is_corner && !scanner->vetted) ? 0 : 6;
}

/* Skips, a word at a time, ASCII that needs no attention inside a string. */
static inline const char *skip_ordinary(const char *at, const char *end)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = UINT64_MAX / 0xff;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        /* A byte's top bit ends up set if it is a quote, a backslash, a control or not ASCII. */
        const uint64_t marks = (((word ^ (ones * '"')) - ones) | ((word ^ (ones * '\\')) - ones) |
                                (word - ones * ' ') | word) &
                               (ones * 0x80);
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
    }
#else
    (void)end;
#endif
    return at;
}

static inline bool skip_string(struct scanner *scanner)
{
    const char *at = scanner->at + 1;
    while ((at = skip_ordinary(at, scanner->end)) < scanner->end) {
        const uint8_t byte = (uint8_t)*at;
        if (byte == '"') {
            scanner->at = at + 1;
            return true;
        }
        const size_t length = byte == '\\'   ? escape_length(scanner, at)
                              : byte >= 0x80 ? utf8_length(at, (size_t)(scanner->end - at))
                                             : byte >= ' ';
        if (length == 0)
            break;
        at += length;
    }
    return give_up(scanner);
}

static inline size_t skip_digits(struct scanner *scanner)
{
    const char *start = scanner->at;
    const char *at = start;
    while (at < scanner->end && *at >= '0' && *at <= '9')
        at++;
    scanner->at = at;
    return (size_t)(at - start);
}

static inline bool skip_either(struct scanner *scanner, char one, char other)
{
    if (scanner->at == scanner->end || (*scanner->at != one && *scanner->at != other))
        return false;
    scanner->at++;
    return true;
}

static bool skip_number(struct scanner *scanner)
{
    skip_either(scanner, '-', '-');
    const char *first = scanner->at;
    const size_t digits = skip_digits(scanner);
    if (digits == 0 || (digits > 1 && *first == '0'))
        return give_up(scanner);
    if (skip_either(scanner, '.', '.') && skip_digits(scanner) == 0)
        return give_up(scanner);
    size_t exponent_digits = 0;
    if (skip_either(scanner, 'e', 'E')) {
        skip_either(scanner, '+', '-');
        exponent_digits = skip_digits(scanner);
        if (exponent_digits == 0)
            return give_up(scanner);
    }
    const bool plain = digits <= PLAIN_INTEGER_DIGITS && exponent_digits <= PLAIN_EXPONENT_DIGITS;
    return plain || scanner->vetted || give_up(scanner);
}

static bool skip_word(struct scanner *scanner, struct text word)
{
    if ((size_t)(scanner->end - scanner->at) < word.length ||
        memcmp(scanner->at, word.bytes, word.length) != 0)
        return give_up(scanner);
    scanner->at += word.length;
    return true;
}

bool scan_open(struct scanner *scanner, char bracket)
{
    if (!take(scanner, bracket))
        return false;
    scanner->values++;
    scanner->at_first = true;
    return ++scanner->depth <= PLAIN_DEPTH || scanner->vetted || give_up(scanner);
}

static inline bool next_item(struct scanner *scanner, char closing)
{
    const bool first = scanner->at_first;
    scanner->at_first = false;
    if (take(scanner, closing)) {
        scanner->depth--;
        return false;
    }
    return first || take(scanner, ',') || give_up(scanner);
}

bool scan_member(struct scanner *scanner, struct text *key)
{
    if (!next_item(scanner, '}'))
        return false;
    if (peek(scanner) != '"')
        return give_up(scanner);
    const char *start = scanner->at;
    if (!skip_string(scanner))
        return false;
    *key = (struct text){start, (size_t)(scanner->at - start)};
    return take(scanner, ':') || give_up(scanner);
}

bool scan_element(struct scanner *scanner)
{
    return next_item(scanner, ']');
}

static void skip_container(struct scanner *scanner)
{
    struct text key;
    if (scan_open(scanner, '{')) {
        while (scan_member(scanner, &key))
            scan_value(scanner);
    } else if (scan_open(scanner, '[')) {
        while (scan_element(scanner))
            scan_value(scanner);
    }
}

struct text scan_value(struct scanner *scanner)
{
    const char first = peek(scanner);
    const char *start = scanner->at;
    if (first == '{' || first == '[') {
        skip_container(scanner);
    } else {
        scanner->values++;
        if (first == '"')
            skip_string(scanner);
        else if (first == 't')
            skip_word(scanner, TEXT("true"));
        else if (first == 'f')
            skip_word(scanner, TEXT("false"));
        else if (first == 'n')
            skip_word(scanner, TEXT("null"));
        else
            skip_number(scanner);
    }
    return scanner->gave_up ? (struct text){0}
                            : (struct text){start, (size_t)(scanner->at - start)};
}

bool scan_finished(struct scanner *scanner)
{
    peek(scanner);
    return !scanner->gave_up && scanner->at == scanner->end;
}

enum scan_type scan_type_of(struct text value)
{
    if (value.length == 0)
        return SCAN_ABSENT;
    switch (value.bytes[0]) {
    case '"':
        return SCAN_STRING;
    case '{':
        return SCAN_OBJECT;
    case '[':
        return SCAN_ARRAY;
    case 'n':
        return SCAN_NULL;
    case 't':
    case 'f':
        return SCAN_BOOLEAN;
    default:
        return SCAN_NUMBER;
    }
}

struct text scan_find(struct text object, const char *key)
{
    struct text found = {0};
    if (!object.bytes)
        return found;
    struct scanner scanner = scanner_of(object, true);
    if (!scan_open(&scanner, '{'))
        return found;
    for (struct text quoted; scan_member(&scanner, &quoted);) {
        const struct text value = scan_value(&scanner);
        struct word_room room;
        if (text_equal(scan_word(quoted, &room), text_of(key)))
            found = value;
    }
    return found;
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

struct text scan_string(struct text value, char *room)
{
    const char *at = value.bytes + 1;
    const char *end = value.bytes + value.length - 1;
    if (!memchr(at, '\\', (size_t)(end - at)))
        return (struct text){at, (size_t)(end - at)};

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
            if (is_surrogate(code) && end - at >= 6 && at[0] == '\\' && at[1] == 'u') {
                code = 0x10000 + ((code & 0x3ff) << 10) + (read_hex(at + 2) & 0x3ff);
                at += 6;
            }
            out = put_utf8(out, code);
        }
    }
    return (struct text){room, (size_t)(out - room)};
}

double scan_real(struct text value)
{
    /* strtod needs a terminator. */
    char copy[64];
    char *number = value.length < sizeof copy ? copy : malloc(value.length + 1);
    if (!number)
        return NAN;
    memcpy(number, value.bytes, value.length);
    number[value.length] = '\0';
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const double real = plain ? strtod_l(number, NULL, plain) : NAN;
    if (plain)
        freelocale(plain);
    if (number != copy)
        free(number);
    return real;
}

bool scan_integer(struct text value, int64_t *integer)
{
    if (scan_type_of(value) != SCAN_NUMBER)
        return false;
    const bool negative = value.bytes[0] == '-';
    int64_t sum = 0;
    for (size_t i = negative ? 1 : 0; i < value.length; i++) {
        const int digit = value.bytes[i] - '0';
        if (digit < 0 || digit > 9) {
            const double real = scan_real(value);
            if (!(real > -0x1p63 && real < 0x1p63) || (double)(int64_t)real != real)
                return false;
            sum = (int64_t)real;
            break;
        }
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            return false;
    }
    *integer = sum;
    return true;
}
