/* What every test program uses: Check, with tests that register themselves. Each test runs in a
 * process of its own. */
#pragma once

#include <check.h>
#include <stdint.h>

/* Defines a test that runs `count` times, with Check's `_i` from 0. */
#define TEST_EACH(name, count)                                                                     \
    static void name(int _i);                                                                      \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        harness_register(&test, (int)(count));                                                     \
    }                                                                                              \
    static void name(int _i __attribute__((unused)))

#define TEST(name) TEST_EACH(name, 1)

void harness_register(const TTest *test, int count);

/* Ends this test as skipped, saying why. */
_Noreturn void test_skip(const char *reason);

/* The seed for a randomised test, printed: $TIMERD_TEST_SEED, or else `usual`. */
uint64_t test_seed(uint64_t usual);

/* A number below `bound`, from the generator whose state is at `state`. */
uint64_t test_random(uint64_t *state, uint64_t bound);
