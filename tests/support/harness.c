#include "tests/support/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static TCase *tests;

void harness_register(const TTest *test, int count)
{
    if (!tests)
        tests = tcase_create("all");
    tcase_add_loop_test(tests, test, 0, count);
}

void test_skip(const char *reason)
{
    printf("skipped: %s\n", reason);
    exit(EXIT_SUCCESS);
}

uint64_t test_seed(uint64_t usual)
{
    const char *chosen = getenv("TIMERD_TEST_SEED");
    const uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : usual;
    printf("# TIMERD_TEST_SEED=%" PRIu64 "\n", seed);
    fflush(stdout);
    return seed;
}

uint64_t test_random(uint64_t *state, uint64_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = (*state ^ (*state >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return (mixed ^ (mixed >> 32)) % bound;
}

int main(void)
{
    Suite *suite = suite_create("timerd");
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
