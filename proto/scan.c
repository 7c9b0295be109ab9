#include "proto/scan.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "proto/decimal.h"
#include "proto/protocol.h"
#include "proto/reader.h"

enum {
    /* This bounds the recursion. A reply wraps the deepest payload in a few more levels. */
    DEEPEST = LIMIT_NESTING + 16,
    SAFE_DIGITS = 18, /* cannot overflow 64 bits */
};

/* 2^1024 - 2^970, the least number that rounds to an infinite double. */
#define DOUBLE_BOUND                                                                               \
    "17976931348623158079372897140530341507993413271003782693617377898044496829276475"             \
    "09466490179775872070963302864166928879109465555478519404026306574886715058206819"             \
    "08902000708383676273854845817711531764475730270069855571366959622842914819860834"             \
    "936475292719074168444365510704342711559699508093042880177904174497792"

__attribute__((cold)) static void note_flaw(struct scanner *scanner, enum scan_flaw_kind kind,
                                            const char *token, const char *lead)
{
    if (scanner->flaw.kind == SCAN_FLAWLESS)
        scanner->flaw = (struct scan_flaw){kind, token, lead};
}

/* The scanner must still be at the start of the token that it cannot take. */
__attribute__((cold)) static bool give_up(struct scanner *scanner, const char *lead)
{
    note_flaw(scanner, SCAN_BROKEN, scanner->at, lead);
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
static size_t escape_length(const char *at, const char *end, const char **half)
{
    if (end - at >= 2 && unescaped(at[1]))
        return 2;
    const int32_t code = read_code(at, end);
    if (code < 0)
        return 0;
    if (is_pair(code, at + 6, end))
        return 12;
    if (is_surrogate(code) && !*half)
        *half = at;
    return 6;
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
#endif
    while (at < end && (int8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

const char *scan_string_stop(const char *token, const char *end, const char **half)
{
    const char *at = token + 1;
    while ((at = skip_ordinary(at, end)) < end && *at != '"') {
        const uint8_t byte = (uint8_t)*at;
        const size_t length = byte == '\\'   ? escape_length(at, end, half)
                              : byte >= 0x80 ? utf8_length(at, (size_t)(end - at))
                                             : byte >= ' ';
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

static bool has_escaped_nul(const char *at, const char *end)
{
    for (; at < end; at += *at == '\\' ? 2 : 1)
        if (read_code(at, end) == 0)
            return true;
    return false;
}

static bool skip_any_string(struct scanner *scanner, bool is_key)
{
    const char *half = NULL;
    const char *stop = scan_string_stop(scanner->at, scanner->end, &half);
    if (stop == scanner->end || *stop != '"')
        return give_up(scanner, "");
    if (half)
        note_flaw(scanner, SCAN_HALF_SURROGATE, scanner->at, "");
    if (is_key && has_escaped_nul(scanner->at, stop))
        note_flaw(scanner, SCAN_NUL_IN_KEY, scanner->at, "{");
    scanner->at = stop + 1;
    return true;
}

static inline bool skip_string(struct scanner *scanner, bool is_key)
{
    const char *at = skip_ordinary(scanner->at + 1, scanner->end);
    if (at == scanner->end || *at != '"')
        return skip_any_string(scanner, is_key);
    scanner->at = at + 1;
    return true;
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

static bool is_huge(struct text number, bool is_integer)
{
    const bool is_negative = read_byte(&number, '-');
    struct decimal size;
    decimal_read(&number, &size);
    return !decimal_is_below(&size, !is_integer   ? TEXT(DOUBLE_BOUND)
                                    : is_negative ? TEXT("9223372036854775809")
                                                  : TEXT("9223372036854775808"));
}

static void skip_number(struct scanner *scanner)
{
    const char *token = scanner->at;
    skip_either(scanner, '-', '-');
    const char *first = scanner->at;
    const size_t digits = skip_digits(scanner);
    bool is_valid = digits == 1 || (digits > 1 && *first != '0');
    if (skip_either(scanner, '.', '.'))
        is_valid &= skip_digits(scanner) > 0;
    size_t exponent_digits = 0;
    if (skip_either(scanner, 'e', 'E')) {
        skip_either(scanner, '+', '-');
        exponent_digits = skip_digits(scanner);
        is_valid &= exponent_digits > 0;
    }
    if (!is_valid) {
        scanner->at = token;
        give_up(scanner, "");
    } else if ((digits > SAFE_DIGITS || exponent_digits > 2) &&
               is_huge((struct text){token, (size_t)(scanner->at - token)},
                       scanner->at == first + digits)) {
        note_flaw(scanner, SCAN_HUGE_NUMBER, token, "");
    }
}

static inline void skip_word(struct scanner *scanner, struct text word)
{
    const size_t left = (size_t)(scanner->end - scanner->at);
    if (left < word.length || memcmp(scanner->at, word.bytes, word.length) != 0 ||
        (left > word.length && ascii_is_letter(scanner->at[word.length])))
        give_up(scanner, "");
    else
        scanner->at += word.length;
}

bool scan_open(struct scanner *scanner, char bracket)
{
    if (!take(scanner, bracket))
        return false;
    scanner->values++;
    scanner->at_first = true;
    return ++scanner->depth <= DEEPEST || give_up(scanner, "");
}

static inline bool next_item(struct scanner *scanner, char closing, const char *lead)
{
    const bool first = scanner->at_first;
    scanner->at_first = false;
    if (take(scanner, closing)) {
        scanner->depth--;
        return false;
    }
    return first || (scanner->values <= scanner->most_values && take(scanner, ',')) ||
           give_up(scanner, lead);
}

bool scan_member(struct scanner *scanner, struct text *key)
{
    if (!next_item(scanner, '}', "{\"\":[]"))
        return false;
    if (peek(scanner) != '"')
        return give_up(scanner, "{\"\":[],");
    const char *start = scanner->at;
    if (!skip_string(scanner, true))
        return false;
    *key = (struct text){start, (size_t)(scanner->at - start)};
    return take(scanner, ':') || give_up(scanner, "{\"\"");
}

bool scan_element(struct scanner *scanner)
{
    return next_item(scanner, ']', "[[]") && (peek(scanner) || give_up(scanner, "["));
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
    if (scanner->depth >= LIMIT_NESTING)
        note_flaw(scanner, SCAN_TOO_DEEP, start, "");
    if (first == '{' || first == '[') {
        skip_container(scanner);
    } else {
        scanner->values++;
        if (first == '"')
            skip_string(scanner, false);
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
    return scanner->at == scanner->end ? !scanner->gave_up : give_up(scanner, "[]");
}

bool scan_is_flawless(struct text text)
{
    struct scanner scanner = scanner_of(text);
    scan_value(&scanner);
    return scan_finished(&scanner) && scanner.flaw.kind == SCAN_FLAWLESS;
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
    struct scanner scanner = scanner_of(object);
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
            if (is_pair(code, at, end)) {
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
