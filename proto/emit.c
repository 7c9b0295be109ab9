#include "proto/emit.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/scan.h"

#define EIGHT_DIGITS 100000000

static void emit_escape(struct buffer *out, char byte)
{
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    static const char hex[] = "0123456789abcdef";
    const char letter = letters[strchrnul(meanings, byte) - meanings];
    if (letter)
        buffer_add(out, (struct text){(const char[]){'\\', letter}, 2});
    else
        buffer_add(
            out,
            (struct text){(const char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6});
}

void emit_string(struct buffer *out, struct text text)
{
    EMIT(out, "\"");
    size_t copied = 0;
    for (size_t i = 0; i < text.length; i++) {
        const uint8_t byte = (uint8_t)text.bytes[i];
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        buffer_add(out, (struct text){text.bytes + copied, i - copied});
        emit_escape(out, text.bytes[i]);
        copied = i + 1;
    }
    if (copied < text.length)
        buffer_add(out, (struct text){text.bytes + copied, text.length - copied});
    EMIT(out, "\"");
}

void emit_boolean(struct buffer *out, bool value)
{
    if (value)
        EMIT(out, "true");
    else
        EMIT(out, "false");
}

/* The eight digits of a number below 10^8, as values from 0 to 9, the first in the lowest byte.
 * Each step splits every lane in two at once; the multiplications divide by 100 and by 10. */
static inline uint64_t spread_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (twos - tens * 10) << 8;
}

/* Writes eight bytes, of which `count` are kept. */
static inline void add_digits(struct buffer *out, uint64_t digits, size_t count)
{
    const uint64_t characters = htole64(digits + UINT64_MAX / 0xff * '0');
    char *room = buffer_room(out, sizeof characters);
    if (!room)
        return;
    memcpy(room, &characters, sizeof characters);
    out->length += count;
}

void emit_unsigned(struct buffer *out, uint64_t value)
{
    if (value < 10) {
        buffer_add_byte(out, (char)('0' + value));
    } else if (value < EIGHT_DIGITS) {
        const uint64_t digits = spread_digits(value);
        const size_t zeros = (size_t)__builtin_ctzll(digits) / 8;
        add_digits(out, digits >> 8 * zeros, 8 - zeros);
    } else {
        emit_unsigned(out, value / EIGHT_DIGITS);
        add_digits(out, spread_digits(value % EIGHT_DIGITS), 8);
    }
}

static uint64_t emit_sign(struct buffer *out, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    EMIT(out, "-");
    return 0 - (uint64_t)value;
}

void emit_integer(struct buffer *out, int64_t value)
{
    emit_unsigned(out, emit_sign(out, value));
}

void emit_seconds(struct buffer *out, nanos time)
{
    const uint64_t size = emit_sign(out, time);
    emit_unsigned(out, size / SECOND);
    const uint64_t fraction = size % SECOND;
    if (fraction == 0)
        return;
    buffer_add(out, (struct text){(const char[]){'.', (char)('0' + fraction / EIGHT_DIGITS)}, 2});
    const uint64_t digits = spread_digits(fraction % EIGHT_DIGITS);
    if (digits != 0)
        add_digits(out, digits, 8 - (size_t)__builtin_clzll(digits) / 8);
}

/* The fewest significant digits that read back as `size`; gives the first one's power of ten. */
static int shortest_digits(double size, char digits[static DBL_DECIMAL_DIG + 1])
{
    /* Any DBL_DIG digits survive a normal double, so fewer would only drop trailing zeros. */
    char printed[40];
    for (int count = size < DBL_MIN ? 1 : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(printed, sizeof printed, "%.*e", count - 1, size);
        if (strtod(printed, NULL) == size)
            break;
    }
    size_t length = 0;
    const char *at = printed;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            digits[length++] = *at;
    while (length > 1 && digits[length - 1] == '0')
        length--;
    digits[length] = '\0';
    return (int)strtol(at + 1, NULL, 10);
}

static void emit_real(struct buffer *out, double real)
{
    static const char zeros[] = "0000000000000000";
    if (!isfinite(real)) {
        out->failed = true;
        return;
    }
    if (signbit(real))
        EMIT(out, "-");
    char digits[DBL_DECIMAL_DIG + 1];
    const int power = shortest_digits(signbit(real) ? -real : real, digits);
    const int count = (int)strlen(digits);
    if (power < -5 || power > DBL_DIG)
        buffer_printf(out, "%c%s%se%d", digits[0], count > 1 ? "." : "", digits + 1, power);
    else if (power < 0)
        buffer_printf(out, "0.%.*s%s", -power - 1, zeros, digits);
    else if (count <= power + 1)
        buffer_printf(out, "%s%.*s.0", digits, power + 1 - count, zeros);
    else
        buffer_printf(out, "%.*s.%s", power + 1, digits, digits + power + 1);
}

/* A decimal this short is already the shortest form of its double, but for trailing zeros. */
static bool is_short_decimal(struct text number)
{
    return number.length <= DBL_DIG + 1 && !memmem(number.bytes, number.length, ".00000", 6);
}

static void compact_number(struct buffer *out, struct text number)
{
    const bool has_exponent =
        memchr(number.bytes, 'e', number.length) || memchr(number.bytes, 'E', number.length);
    if (!has_exponent && !memchr(number.bytes, '.', number.length)) {
        buffer_add(out, text_equal(number, TEXT("-0")) ? TEXT("0") : number);
    } else if (!has_exponent && is_short_decimal(number)) {
        while (number.bytes[number.length - 1] == '0' && number.bytes[number.length - 2] != '.')
            number.length--;
        buffer_add(out, number);
    } else {
        emit_real(out, scan_real(number));
    }
}

static void compact_string(struct buffer *out, struct text string)
{
    if (!memchr(string.bytes, '\\', string.length)) {
        buffer_add(out, string);
        return;
    }
    char *room = malloc(string.length);
    if (room)
        emit_string(out, scan_string(string, room));
    else
        out->failed = true;
    free(room);
}

void emit_compact(struct buffer *out, struct text value, size_t most)
{
    struct scanner scanner = scanner_of(value);
    while (scanner.at < scanner.end && out->length <= most) {
        const char byte = *scanner.at;
        if (byte == '"' || byte == '-' || (byte >= '0' && byte <= '9')) {
            const struct text token = scan_value(&scanner);
            if (!token.bytes)
                out->failed = true;
            else if (byte == '"')
                compact_string(out, token);
            else
                compact_number(out, token);
        } else {
            if (byte > ' ')
                buffer_add_byte(out, byte);
            scanner.at++;
        }
    }
}
