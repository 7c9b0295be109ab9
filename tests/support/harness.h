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

/* Gives each test of this program that much more than two minutes. Call it from a constructor. */
void harness_extend_timeout(double seconds);

/* Ends this test as skipped, saying why. */
_Noreturn void test_skip(const char *reason);

/* Calls `action` when this test's body has returned; the latest deferred goes first. */
void test_defer(void (*action)(void *), void *argument);

/* A new empty folder that other users may enter. It goes when the test program ends. */
const char *test_folder(void);

/* A string from printf's arguments, which lasts until this test ends. */
__attribute__((format(printf, 1, 2))) char *test_format(const char *format, ...);

/* Hands memory from malloc over to the harness, until this test ends. Fails the test on NULL. */
void *test_keep(void *memory);

/* For helpers: fails the test, blaming the line that last went through AT_CALLER. */
__attribute__((format(printf, 1, 2))) _Noreturn void test_fail(const char *format, ...);
void test_mark(const char *file, int line);
#define AT_CALLER(call) (test_mark(__FILE__, __LINE__), call)

/* The seed for a randomised test, printed: $TIMERD_TEST_SEED, or else `usual`. */
uint64_t test_seed(uint64_t usual);

/* A number below `bound`, from the generator whose state is at `state`. */
uint64_t test_random(uint64_t *state, uint64_t bound);
