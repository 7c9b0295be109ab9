#include "proto/decimal.h"

#include "proto/reader.h"

/* Longer than any text, so that a capped exponent still moves the point past every digit. */
#define EXPONENT_CAP (INT64_C(1) << 48)

/* After this many zeros behind the point, no unit lifts a digit to a billionth of a nanosecond. */
#define NEGLIGIBLE_ZEROS 27

static int64_t read_exponent(struct text *rest)
{
    struct text ahead = *rest;
    if (!read_byte(&ahead, 'e') && !read_byte(&ahead, 'E'))
        return 0;
    const bool negative = read_byte(&ahead, '-');
    if (!negative)
        read_byte(&ahead, '+');
    const struct text digits = read_digits(&ahead);
    if (digits.length == 0)
        return 0;

    int64_t exponent = 0;
    for (size_t i = 0; i < digits.length && exponent < EXPONENT_CAP; i++)
        exponent = exponent * 10 + (digits.bytes[i] - '0');
    *rest = ahead;
    return negative ? -exponent : exponent;
}

bool decimal_read(struct text *rest, struct decimal *number)
{
    struct text ahead = *rest;
    *number = (struct decimal){.whole = read_digits(&ahead)};
    if (read_byte(&ahead, '.'))
        number->fraction = read_digits(&ahead);
    if (number->whole.length + number->fraction.length == 0)
        return false;
    number->exponent = read_exponent(&ahead);
    *rest = ahead;
    return true;
}

/* Counts from the first digit written, ignoring the point. Zeros lie on either side. */
static int64_t digit_at(const struct decimal *number, int64_t place)
{
    if (place < 0)
        return 0;
    if (place < (int64_t)number->whole.length)
        return number->whole.bytes[place] - '0';
    place -= (int64_t)number->whole.length;
    return place < (int64_t)number->fraction.length ? number->fraction.bytes[place] - '0' : 0;
}

bool decimal_significant(const struct decimal *number, char *digits, size_t most, int64_t *power)
{
    int64_t first = 0;
    int64_t end = (int64_t)(number->whole.length + number->fraction.length);
    while (end > 1 && digit_at(number, end - 1) == 0)
        end--;
    while (first < end - 1 && digit_at(number, first) == 0)
        first++;
    if (end - first > (int64_t)most)
        return false;
    for (int64_t place = first; place < end; place++)
        digits[place - first] = (char)('0' + digit_at(number, place));
    digits[end - first] = '\0';
    const bool is_zero = digit_at(number, first) == 0;
    *power = is_zero ? 0 : (int64_t)number->whole.length + number->exponent - first - 1;
    return true;
}

struct fine_nanos decimal_times(const struct decimal *number, nanos unit)
{
    const int64_t digits = (int64_t)(number->whole.length + number->fraction.length);
    const int64_t point = (int64_t)number->whole.length + number->exponent;
    if (point < -NEGLIGIBLE_ZEROS)
        return (struct fine_nanos){0};

    nanos whole = 0;
    for (int64_t place = 0; place < point && (place < digits || whole > 0); place++) {
        if (whole > NEVER / 10)
            return (struct fine_nanos){.whole = NEVER};
        whole = nanos_add(whole * 10, digit_at(number, place) * unit);
    }

    /* Long multiplication from the last digit. What falls off the carry is below a nanosecond. */
    nanos carry = 0;
    int64_t billionths = 0;
    for (int64_t place = digits - 1; place >= point; place--) {
        carry += digit_at(number, place) * unit;
        billionths = (billionths + carry % 10 * SECOND) / 10;
        carry /= 10;
    }
    return (struct fine_nanos){nanos_add(whole, carry), (uint32_t)billionths};
}

struct fine_nanos fine_nanos_add(struct fine_nanos a, struct fine_nanos b)
{
    const int64_t billionths = (int64_t)a.billionths + b.billionths;
    return (struct fine_nanos){nanos_add(nanos_add(a.whole, b.whole), billionths / SECOND),
                               (uint32_t)(billionths % SECOND)};
}

bool decimal_plain_seconds(struct text text, nanos most, nanos *time)
{
    static const int32_t nanos_of_last_place[] = {
        0, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1,
    };
    int64_t seconds = 0;
    size_t at = 0;
    for (; at < text.length && at < 10 && ascii_is_digit(text.bytes[at]); at++)
        seconds = seconds * 10 + (text.bytes[at] - '0');
    const size_t places = at < text.length ? text.length - at - 1 : 0;
    if (at == 0 || seconds >= most / SECOND || places >= COUNT_OF(nanos_of_last_place) ||
        (at < text.length && (places == 0 || text.bytes[at] != '.')))
        return false;
    int64_t fraction = 0;
    while (++at < text.length) {
        if (!ascii_is_digit(text.bytes[at]))
            return false;
        fraction = fraction * 10 + (text.bytes[at] - '0');
    }
    *time = seconds * SECOND + fraction * nanos_of_last_place[places];
    return true;
}
