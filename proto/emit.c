#include "proto/emit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/scan.h"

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

/* Writes the last `count` digits of `value`. */
static inline void put_digits(char *start, size_t count, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(start + count - 2, pairs + value % 100 * 2, 2);
    if (count == 1)
        *start = (char)('0' + value % 10);
}

void emit_unsigned(struct buffer *out, uint64_t value)
{
    size_t count = 1;
    for (uint64_t bound = 10; count < 20 && value >= bound; bound *= 10)
        count++;
    char *room = buffer_room(out, count);
    if (!room)
        return;
    put_digits(room, count, value);
    out->length += count;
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
    size_t length = sizeof ".123456789" - 1;
    char *room = size % SECOND ? buffer_room(out, length) : NULL;
    if (!room)
        return;
    room[0] = '.';
    put_digits(room + 1, length - 1, size % SECOND);
    while (room[length - 1] == '0')
        length--;
    out->length += length;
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

void emit_compact(struct buffer *out, struct text value)
{
    struct scanner scanner = scanner_of(value, true);
    while (scanner.at < scanner.end) {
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
