#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

void require_clear_refusal(const struct fault *fault)
{
    REQUIRE(fault->kind == FAULT_INVALID_PARAMS);
    const size_t end = strlen(fault->message);
    REQUIRE(end > 20 && end < sizeof fault->message - 1);
    for (size_t at = 0; at < end;) {
        const size_t length = utf8_length(fault->message + at, end - at);
        REQUIRE(length > 0 && !utf8_is_control(fault->message + at));
        at += length;
    }
}

uint64_t fuzz_seed(struct text input)
{
    uint64_t state = input.length;
    for (size_t i = 0; i < input.length; i++)
        state = state * 1099511628211U + (uint8_t)input.bytes[i];
    return state;
}

uint64_t fuzz_random(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 32) % bound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct text){(const char *)data, size});
    return 0;
}
