#include "tests/support/harness.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/reader.h"

/* The exit status by which meson knows that a whole program was skipped. */
#define EXIT_SKIPPED 77

struct deferred {
    struct deferred *next;
    void (*action)(void *);
    void *argument;
};

static TCase *tests;
static struct deferred *deferred;
static struct deferred *kept;
static int *skipped; /* shared with each test's process, since Check knows only pass and fail */
static const char *marked_file = __FILE__;
static int marked_line;
static double timeout_seconds = 120;

/* Not under $TMPDIR, which may be too long for a socket's path or closed to other users. */
static char scratch[] = "/tmp/timerd-test-XXXXXX";

static bool has_word(const char *words, const char *word)
{
    for (struct text rest = text_of(words); rest.bytes;)
        if (text_equal(read_part(&rest, ' '), text_of(word)))
            return true;
    return false;
}

/* $TIMERD_TEST_ONLY runs just the tests whose names contain it, and $TIMERD_TEST_EXCEPT lists the
 * names of tests to leave out. */
void harness_register(const TTest *test, int count)
{
    if (!tests)
        tests = tcase_create("all");
    const char *only = getenv("TIMERD_TEST_ONLY");
    if ((!only || strstr(test->name, only)) && !has_word(getenv("TIMERD_TEST_EXCEPT"), test->name))
        tcase_add_loop_test(tests, test, 0, count);
}

void harness_extend_timeout(double seconds)
{
    timeout_seconds += seconds;
}

void test_mark(const char *file, int line)
{
    marked_file = file;
    marked_line = line;
}

void test_fail(const char *format, ...)
{
    char message[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    _ck_assert_failed(marked_file, marked_line, "Failed", "%s", message);
    abort();
}

static void push(struct deferred **list, void (*action)(void *), void *argument)
{
    struct deferred *entry = malloc(sizeof *entry);
    if (!entry)
        test_fail("out of memory");
    *entry = (struct deferred){*list, action, argument};
    *list = entry;
}

static void run_all(struct deferred **list)
{
    while (*list) {
        const struct deferred entry = **list;
        free(*list);
        *list = entry.next;
        entry.action(entry.argument);
    }
}

void test_defer(void (*action)(void *), void *argument)
{
    push(&deferred, action, argument);
}

void *test_keep(void *memory)
{
    if (!memory)
        test_fail("out of memory");
    push(&kept, free, memory);
    return memory;
}

static void end_test(void)
{
    run_all(&deferred);
    run_all(&kept);
}

void test_skip(const char *reason)
{
    printf("skipped: %s\n", reason);
    fflush(stdout);
    end_test();
    ++*skipped;
    _exit(EXIT_SUCCESS);
}

char *test_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return test_keep(length < 0 ? NULL : text);
}

const char *test_folder(void)
{
    char *path = test_format("%s/XXXXXX", scratch);
    if (!mkdtemp(path) || chmod(path, 0755) != 0)
        test_fail("cannot make %s: %m", path);
    return path;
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

int main(void)
{
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped == MAP_FAILED || !mkdtemp(scratch) || chmod(scratch, 0755) != 0) {
        perror("cannot prepare to run tests");
        return EXIT_FAILURE;
    }

    Suite *suite = suite_create("timerd");
    tcase_set_timeout(tests, timeout_seconds);
    tcase_add_checked_fixture(tests, NULL, end_test);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);

    /* tally.py reads this line. */
    printf("# results: %d passed, %d failed, %d skipped\n", run - failed - *skipped, failed,
           *skipped);
    if (failed > 0 || run == 0)
        return EXIT_FAILURE;
    return *skipped == run ? EXIT_SKIPPED : EXIT_SUCCESS;
}
