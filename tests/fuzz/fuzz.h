/* What every fuzz target uses. A target checks properties, not only that nothing crashes. */
#pragma once

#include <stdint.h>

#include "proto/fault.h"
#include "proto/text.h"

/* Each target defines this. `input` is an allocation of exactly that size. */
void fuzz_one(struct text input);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* A refusal of a value must be invalid_params, and say something that is safe to print. */
void require_clear_refusal(const struct fault *fault);

/* A generator's state that depends on all of the input, for choices such as where to split it. */
uint64_t fuzz_seed(struct text input);
uint64_t fuzz_random(uint64_t *state, uint64_t bound);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
