#include "proto/scan.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "proto/protocol.h"
#include "proto/token.h"

/* This bounds the recursion. A reply wraps the deepest payload in a few more levels. */
#define DEEPEST (LIMIT_NESTING + 16)

__attribute__((cold)) static bool give_up(struct scanner *scanner)
{
    scanner->gave_up = true;
    scanner->has_flaw = true;
    scanner->at = scanner->end;
    return false;
}

/* The next byte that is not a space, or NUL at the end. */
static inline char peek(struct scanner *scanner)
{
    if (scanner->at<scanner->end && * scanner->at> ' ')
        return *scanner->at;
    scanner->at = token_skip_spaces(scanner->at, scanner->end);
    if (scanner->at == scanner->end)
        return '\0';
    return *scanner->at;
}

static inline bool take(struct scanner *scanner, char byte)
{
    if (peek(scanner) != byte)
        return false;
    scanner->at++;
    return true;
}

__attribute__((noinline)) static bool skip_rest_of_string(struct scanner *scanner, const char *at,
                                                          bool is_key)
{
    struct token_oddities oddities = {0};
    at = token_string_stop(at, scanner->end, scanner->end, &oddities);
    if (at == scanner->end || *at != '"')
        return give_up(scanner);
    scanner->has_flaw |= oddities.half || (is_key && oddities.has_nul);
    scanner->at = at + 1;
    return true;
}

static inline bool skip_string(struct scanner *scanner, bool is_key)
{
    const char *at = token_skip_ordinary(scanner->at + 1, scanner->end);
    if (at == scanner->end || *at != '"')
        return skip_rest_of_string(scanner, at, is_key);
    scanner->at = at + 1;
    return true;
}

bool scan_open(struct scanner *scanner, char bracket)
{
    if (!take(scanner, bracket))
        return false;
    scanner->at_first = true;
    scanner->has_flaw |= scanner->depth >= LIMIT_NESTING;
    return ++scanner->depth <= DEEPEST || give_up(scanner);
}

static inline bool next_item(struct scanner *scanner, char closing)
{
    const bool first = scanner->at_first;
    scanner->at_first = false;
    if (!first && take(scanner, ','))
        return true;
    if (!take(scanner, closing))
        return first || give_up(scanner);
    scanner->depth--;
    return false;
}

__attribute__((noinline)) static bool scan_any_member(struct scanner *scanner, struct text *key)
{
    if (!next_item(scanner, '}'))
        return false;
    if (peek(scanner) != '"')
        return give_up(scanner);
    const char *start = scanner->at;
    if (!skip_string(scanner, true))
        return false;
    *key = (struct text){start, (size_t)(scanner->at - start)};
    return take(scanner, ':') || give_up(scanner);
}

bool scan_member(struct scanner *scanner, struct text *key)
{
    /* Programs mostly write a plain key with no space around it. */
    const char *end = scanner->end;
    const char *at = scanner->at;
    if (end - at < 2 || (!scanner->at_first && *at++ != ',') || *at != '"')
        return scan_any_member(scanner, key);
    const char *quote = token_skip_ordinary(at + 1, end);
    if (end - quote < 2 || memcmp(quote, "\":", 2) != 0)
        return scan_any_member(scanner, key);
    *key = (struct text){at, (size_t)(quote + 1 - at)};
    scanner->at_first = false;
    scanner->at = quote + 2;
    return true;
}

bool scan_element(struct scanner *scanner)
{
    return next_item(scanner, ']') && (peek(scanner) || give_up(scanner));
}

__attribute__((noinline)) static void skip_container(struct scanner *scanner)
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
        scanner->has_flaw = true;
    if (first == '"') {
        skip_string(scanner, false);
    } else if (first == '{' || first == '[') {
        skip_container(scanner);
    } else {
        scanner->at = token_literal_end(start, scanner->end);
        if (!scanner->at)
            give_up(scanner);
    }
    return scanner->gave_up ? (struct text){0}
                            : (struct text){start, (size_t)(scanner->at - start)};
}

struct text scan_short_value(struct scanner *scanner, size_t most)
{
    peek(scanner);
    struct scanner ahead = *scanner;
    if ((size_t)(ahead.end - ahead.at) > most)
        ahead.end = ahead.at + most + 1;
    const struct text value = scan_value(&ahead);
    if (!value.bytes || value.length > most)
        return (struct text){0};
    ahead.end = scanner->end;
    *scanner = ahead;
    return value;
}

bool scan_finished(struct scanner *scanner)
{
    peek(scanner);
    return scanner->at == scanner->end ? !scanner->gave_up : give_up(scanner);
}

bool scan_is_flawless(struct text text)
{
    struct scanner scanner = scanner_of(text);
    scan_value(&scanner);
    return scan_finished(&scanner) && !scanner.has_flaw;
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

struct text scan_string(struct text value, char *room)
{
    const char *at = value.bytes + 1;
    const char *end = value.bytes + value.length - 1;
    if (!memchr(at, '\\', (size_t)(end - at)))
        return (struct text){at, (size_t)(end - at)};

    return token_unescape(at, end, room);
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
