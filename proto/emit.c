#include "proto/emit.h"

#include <endian.h>
#include <float.h>
#include <stdlib.h>

#include "proto/decimal.h"
#include "proto/reader.h"
#include "proto/scan.h"
#include "proto/token.h"

#define EIGHT_DIGITS 100000000
#define ESCAPE_BYTES 6
#define LEAST_DOUBLE_POWER (-324)

__attribute__((noinline)) static void emit_escape(struct buffer *out, char byte)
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
    while (text.length > 0) {
        const char *stop = token_skip_ordinary(text.bytes, text.bytes + text.length);
        while (stop < text.bytes + text.length && (uint8_t)*stop >= 0x80)
            stop++;
        if (stop > text.bytes)
            buffer_add(out, read_bytes(&text, (size_t)(stop - text.bytes)));
        else
            emit_escape(out, *read_bytes(&text, 1).bytes);
    }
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
    EMIT(out, ".");
    add_digits(out, fraction / EIGHT_DIGITS, 1);
    const uint64_t digits = spread_digits(fraction % EIGHT_DIGITS);
    if (digits != 0)
        add_digits(out, digits, 8 - (size_t)__builtin_clzll(digits) / 8);
}

/* `power` is that of the first digit. */
static void emit_real(struct buffer *out, struct text digits, int64_t power)
{
    static const char zeros[] = "0000000000000000";
    const bool has_exponent = power < -5 || power > DBL_DIG;
    if (power < 0 && !has_exponent) {
        EMIT(out, "0.");
        buffer_add(out, (struct text){zeros, (size_t)(-power - 1)});
        buffer_add(out, digits);
        return;
    }
    const size_t places = has_exponent ? 1 : (size_t)power + 1;
    const struct text whole = read_bytes(&digits, places < digits.length ? places : digits.length);
    buffer_add(out, whole);
    buffer_add(out, (struct text){zeros, places - whole.length});
    if (digits.length > 0 || !has_exponent) {
        EMIT(out, ".");
        buffer_add(out, digits.length > 0 ? digits : TEXT("0"));
    }
    if (has_exponent) {
        EMIT(out, "e");
        emit_integer(out, power);
    }
}

/* No double is involved, so no digit can change. A real that could be a double's shortest form is
 * only respelled, and any other is copied. */
static void compact_number(struct buffer *out, struct text number)
{
    struct text size = number;
    const bool is_negative = read_byte(&size, '-');
    struct decimal decimal;
    decimal_read(&size, &decimal);
    char digits[DBL_DECIMAL_DIG + 1];
    int64_t power;
    if (decimal.whole.length + is_negative == number.length) {
        buffer_add(out, text_equal(number, TEXT("-0")) ? TEXT("0") : number);
    } else if (decimal_significant(&decimal, digits, DBL_DECIMAL_DIG, &power) &&
               power >= LEAST_DOUBLE_POWER && power <= DBL_MAX_10_EXP) {
        if (is_negative)
            EMIT(out, "-");
        emit_real(out, text_of(digits), power);
    } else {
        buffer_add(out, number);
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
        if (byte <= ' ') {
            scanner.at = token_skip_spaces(scanner.at + 1, scanner.end);
            continue;
        }
        if (byte != '"' && byte != '-' && !ascii_is_digit(byte)) {
            buffer_add_byte(out, *scanner.at++);
            continue;
        }
        /* Nothing shrinks by more than a needless \u escape does. */
        const size_t room = most - out->length;
        const size_t longest = room < value.length ? (room + 1) * ESCAPE_BYTES : value.length;
        const struct text token = scan_short_value(&scanner, longest);
        if (!token.bytes) {
            out->failed |= (size_t)(scanner.end - scanner.at) <= longest;
            buffer_add(out, (struct text){scanner.at, out->failed ? 0 : room + 1});
            return;
        }
        if (byte == '"')
            compact_string(out, token);
        else
            compact_number(out, token);
    }
}
