/* libc's reading of a plain number of seconds, to hold the exact parsers to. */
#pragma once

#include <float.h>
#include <stdlib.h>

#include "proto/nanos.h"
#include "tests/fuzz/fuzz.h"

/* `parsed` is NULL if the parser refused; it allows 0 to `most`. Other text passes unchecked. */
static inline void require_like_strtold(struct text input, const nanos *parsed, nanos most)
{
    char string[128] = "";
    if (input.length == 0 || input.length >= sizeof string)
        return;
    memcpy(string, input.bytes, input.length);
    if (string[0] == '+' || strspn(string, "0123456789.eE+-") != input.length)
        return;
    char *end;
    const long double expected = strtold(string, &end) * SECOND;
    if (*end != '\0')
        return;
    const long double slack = 0.5L + (long double)most * LDBL_EPSILON * 2;
    if (parsed)
        REQUIRE(*parsed >= expected - slack && *parsed <= expected + slack);
    else
        REQUIRE(string[0] == '-' || expected > (long double)most - slack);
}
