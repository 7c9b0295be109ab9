/* The log as the journal gets it: a priority on each line, and no floods. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/support.h"

#define ERROR "<3>"
#define WARNING "<4>"
#define INFO "<6>"

/* systemd names the stream that it reads by its device and inode. */
static void make_stderr_the_journal(void)
{
    struct stat stream;
    if (fstat(STDERR_FILENO, &stream) != 0)
        _exit(EXIT_FAILURE);
    setenv("JOURNAL_STREAM",
           test_format("%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino), 1);
}

static struct daemon *daemon_for_journal(const char *const *flags)
{
    struct daemon *daemon = daemon_new();
    daemon->prepare = make_stderr_the_journal;
    daemon->flags = flags;
    return daemon;
}

static int lines_starting(const struct daemon *daemon, const char *start)
{
    int count = 0;
    for (char *rest = test_format("%s", daemon_log(daemon)); rest && *rest;)
        count += strncmp(strsep(&rest, "\n"), start, strlen(start)) == 0;
    return count;
}

TEST(every_line_of_an_ordinary_run_has_a_low_priority)
{
    struct daemon *daemon = daemon_for_journal(NULL);
    daemon_launch(daemon);
    daemon_stop(daemon);
    ck_assert_int_gt(lines_starting(daemon, INFO), 0);
    ck_assert_int_eq(lines_starting(daemon, "<"), lines_starting(daemon, ""));
    ck_assert_int_eq(lines_starting(daemon, ERROR) + lines_starting(daemon, WARNING), 0);
}

TEST(a_failure_to_start_is_an_error)
{
    struct daemon *daemon = daemon_for_journal(NULL);
    write_file(daemon->socket, "not a socket");
    ck_assert(!daemon_try_launch(daemon));
    ck_assert_int_eq(lines_starting(daemon, ERROR), 1);
}

TEST(a_variable_inherited_from_another_service_adds_no_priorities)
{
    struct daemon *daemon = daemon_new();
    daemon->env = ARGS("JOURNAL_STREAM=1:1");
    daemon_launch(daemon);
    daemon_stop(daemon);
    ck_assert_int_gt(lines_starting(daemon, ""), 0);
    ck_assert_int_eq(lines_starting(daemon, "<"), 0);
}

TEST(the_log_level_hides_lower_priorities)
{
    struct daemon *daemon = daemon_for_journal(ARGS("--log-level", "warning"));
    daemon_launch(daemon);
    daemon_stop(daemon);
    ck_assert_str_eq(daemon_log(daemon), "");
}

TEST(a_warning_that_repeats_is_rate_limited)
{
    enum {
        REFUSALS = 300
    };
    struct daemon *daemon = daemon_for_journal(ARGS("--max-connections", "1"));
    daemon_launch(daemon);
    call(client_connect(daemon), "daemon.info", "{}");

    for (int i = 0; i < REFUSALS; i++) {
        struct client *extra = client_connect(daemon);
        expect_error(next_message(extra), "limit", NULL);
        client_close(extra);
    }
    daemon_stop(daemon);
    ck_assert_int_gt(lines_starting(daemon, WARNING), 0);
    ck_assert_int_lt(lines_starting(daemon, ""), REFUSALS / 10);
}
