/* As much of Check as the harness calls. Debian has a 32-bit Check only for machines that have been
 * given a second architecture. */
#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_TESTS = 4096
};

/* The harness makes one suite of one case, so the handles that it is given stand for nothing. */
static struct {
    const TTest *test;
    int round;
} tests[MOST_TESTS];
static int test_count;
static int failed_count;
static unsigned timeout_seconds;
static SFun set_up;
static SFun tear_down;

Suite *suite_create(const char *name)
{
    return NULL;
}

TCase *tcase_create(const char *name)
{
    return NULL;
}

SRunner *srunner_create(Suite *s)
{
    return NULL;
}

void suite_add_tcase(Suite *s, TCase *tc)
{
}

void srunner_free(SRunner *sr)
{
}

void tcase_set_timeout(TCase *tc, double timeout)
{
    timeout_seconds = (unsigned)timeout;
}

void tcase_add_checked_fixture(TCase *tc, SFun setup, SFun teardown)
{
    set_up = setup;
    tear_down = teardown;
}

void _tcase_add_test(TCase *tc, const TTest *ttest, int _signal, int allowed_exit_value, int start,
                     int end)
{
    for (int round = start; round < end; round++) {
        ck_assert_int_lt(test_count, MOST_TESTS);
        tests[test_count].test = ttest;
        tests[test_count++].round = round;
    }
}

void _mark_point(const char *file, int line)
{
}

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...)
{
    printf("%s:%d: %s\n", file, line, expr);
    if (msg) {
        va_list arguments;
        va_start(arguments, msg);
        vprintf(msg, arguments);
        va_end(arguments);
        putchar('\n');
    }
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void srunner_run_all(SRunner *sr, enum print_output print_mode)
{
    for (int i = 0; i < test_count; i++) {
        fflush(stdout);
        const pid_t child = fork();
        if (child == 0) {
            alarm(timeout_seconds);
            if (set_up)
                set_up();
            tests[i].test->fn(tests[i].round);
            if (tear_down)
                tear_down();
            exit(EXIT_SUCCESS);
        }
        int status = -1;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
            printf("%s[%d] failed, with wait status %d\n", tests[i].test->name, tests[i].round,
                   status);
            failed_count++;
        }
    }
}

int srunner_ntests_run(SRunner *sr)
{
    return test_count;
}

int srunner_ntests_failed(SRunner *sr)
{
    return failed_count;
}
