#include "proto/emit.h"
#include "tests/bench/systems/system.h"

void name_write(struct buffer *out, uint64_t number, bool group_each)
{
    char digits[NAME_DIGITS];
    for (size_t i = NAME_DIGITS; i-- > 0; number /= 10)
        digits[i] = (char)('0' + number % 10);
    if (!group_each)
        EMIT(out, NAME_PREFIX);
    buffer_add(out, (struct text){digits, NAME_DIGITS});
    if (group_each)
        EMIT(out, "/bench");
}

uint64_t name_read(struct text text)
{
    if (text.length < NAME_BYTES || !line_starts(text, TEXT(NAME_PREFIX)))
        line_reject(text, "a timer's name");
    return NUMBER_AFTER(text, NAME_PREFIX);
}
