/* An instant is in range, agrees with libc where libc can read it too, and reads back exactly. */
#include "proto/instant.h"

#include <stdio.h>
#include <time.h>

#include "tests/fuzz/number.h"

static void require_like_strptime(struct text input, struct instant instant)
{
    char string[64] = "";
    if (input.length >= sizeof string)
        return;
    memcpy(string, input.bytes, input.length);
    struct tm fields = {0};
    const char *end = strptime(string, "%Y-%m-%dT%H:%M:%S%z", &fields);
    if (!end || *end != '\0')
        return;
    const long offset = fields.tm_gmtoff;
    REQUIRE(!instant.needs_zone && instant.time == (timegm(&fields) - offset) * SECOND);
}

static void require_reads_back(nanos time)
{
    const time_t seconds = time / SECOND;
    char string[64];
    const size_t length = strftime(string, sizeof string, "%FT%T", gmtime(&seconds));
    snprintf(string + length, sizeof string - length, ".%09dZ", (int)(time % SECOND));
    struct instant again;
    struct fault fault;
    REQUIRE(instant_parse(text_of(string), &again, &fault));
    REQUIRE(again.time == time && !again.needs_zone);
}

void fuzz_one(struct text input)
{
    struct fault fault;
    struct instant instant;
    const bool parsed = instant_parse(input, &instant, &fault);
    require_like_strtold(input, parsed ? &instant.time : NULL, INSTANT_MAX);
    if (!parsed) {
        require_clear_refusal(&fault);
        return;
    }
    require_like_strptime(input, instant);
    if (instant_check(instant.time, &fault))
        require_reads_back(instant.time);
    else
        REQUIRE(instant.needs_zone && instant.time >= -DAY && instant.time <= INSTANT_MAX + DAY);
}
