/* adopt, against a stand-in for the crontab program. tests/vm tries it against cron itself. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

#define CRONTAB "# caf\xe9\nA=1\n* * * * * echo $A >> out\n\n@daily other\n"
#define FILE_NAME ".config/timerd/crontab.yaml"
#define adopt(status) command(status, "adopt", "--own-runner")

static const char *text_of_file(const char *name)
{
    return read_file(test_format("%s/%s", rig_home(), name), NULL);
}

static bool has_file(const char *name)
{
    return access(test_format("%s/%s", rig_home(), name), F_OK) == 0;
}

/* The stand-in counts its calls, and runs the shell's `before` and `after` around each. */
static void stand_in(const char *before, const char *after)
{
    rig_file("calls", "");
    rig_program("crontab",
                test_format("echo >> calls; call=$(wc -l < calls)\n%s\n"
                            "if [ $1 = -l ]; then cat table; else cat > table; fi || exit\n"
                            "%s\ntrue",
                            before, after));
}

static struct client *set_up(void)
{
    struct client *client = rig_serve();
    advance_time(client, "10s");
    rig_file("table", CRONTAB);
    stand_in("", "");
    rig_start_runner(client);
    return client;
}

static size_t live_timers(struct client *client)
{
    json_t *timers = json_object_get(call(client, "timer.list", "{'queue':'run'}"), "timers");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(timers); i++)
        count += json_is_false(json_object_get(json_array_get(timers, i), "paused"));
    return count;
}

static void expect_moved(struct client *client)
{
    ck_assert_uint_eq(count_of(text_of_file("table"), "\n#timerd "), 2);
    ck_assert_uint_eq(live_timers(client), 2);
    command(0, "check");
    ck_assert_str_eq(command(0, "apply", FILE_NAME, "--prune", "--check")->out, "2 unchanged\n");
}

static void expect_untouched(struct client *client)
{
    ck_assert_str_eq(text_of_file("table"), CRONTAB);
    expect_json(call(client, "timer.list", "{}"), "{'timers':[]}");
    ck_assert(!has_file(FILE_NAME));
}

TEST(the_jobs_move_and_the_crontab_is_kept)
{
    struct client *client = set_up();
    const char *report = command(0, "adopt", "--own-runner", "--dry-run")->out;
    expect_untouched(client);
    ck_assert(!has_file(".config"));

    const struct process *process = adopt(0);
    ck_assert_str_eq(process->out, report);
    expect_moved(client);
    char *backup = test_format("%s", strstr(process->err, "The old one is in ") +
                                         strlen("The old one is in "));
    *strchr(backup, '\n') = '\0';
    ck_assert_str_eq(read_file(backup, NULL), CRONTAB);
    struct stat file;
    ck_assert(stat(test_format("%s/" FILE_NAME, rig_home()), &file) == 0 &&
              (file.st_mode & 077) == 0);
    advance_time(client, "1m");
    ck_assert_str_eq(text_of_file("out"), "1\n");
    expect_text(adopt(0)->err, "no jobs");
}

TEST(later_lines_join_a_file_that_has_been_edited)
{
    struct client *client = set_up();
    adopt(0);
    const char *edited =
        test_format("%s  mine: {every: 1h}\nqueues: {q: {rate: 1}}", text_of_file(FILE_NAME));
    rig_file(FILE_NAME, edited);
    rig_file("table", test_format("%sA=2\n* * * * * echo $A >> out\n", text_of_file("table")));
    expect_text(adopt(0)->out, "\n1 added\n");
    expect_absent(client, "crontab/mine");
    expect_text(command(0, "apply", FILE_NAME, "--prune")->out, "1 added, 1 changed, 3 unchanged");
    advance_time(client, "1m");
    ck_assert_uint_eq(count_of(text_of_file("out"), "1\n"), 1);
    ck_assert_uint_eq(count_of(text_of_file("out"), "2\n"), 1);
}

TEST(it_refuses_what_would_lose_or_double_a_job)
{
    struct client *client = rig_serve();
    advance_time(client, "10s");
    rig_file("table", CRONTAB);
    stand_in("", "");
    expect_text(adopt(1)->err, "no runner");
    rig_start_runner(client);
    expect_text(command(1, "adopt")->err, "--own-runner");
    expect_untouched(client);

    rig_file("table", CRONTAB "61 * * * * bad\n");
    expect_text(adopt(1)->err, "line 6");
    rig_file("table", CRONTAB);
    apply(feed(CRONTAB, 0, "convert")->out);
    expect_text(adopt(1)->err, "runs a line of the crontab already");
    ck_assert_str_eq(text_of_file("table"), CRONTAB);
}

TEST_EACH(cron_keeps_the_jobs_if_the_crontab_program_fails, 6)
{
    struct client *client = set_up();
    const char *failure = test_format("[ $call != %d ] || exit 1", 1 + _i / 2);
    stand_in(_i % 2 ? "" : failure, _i % 2 ? failure : "");
    adopt(1);
    expect_untouched(client);
}

TEST(a_line_that_is_added_meanwhile_is_kept)
{
    struct client *client = set_up();
    stand_in("", "[ $call != 1 ] || echo '@daily late' >> table");
    expect_text(adopt(1)->err, "changed meanwhile");
    ck_assert_str_eq(text_of_file("table"), CRONTAB "@daily late\n");
    ck_assert_uint_eq(live_timers(client), 0);
}

TEST(cron_gets_the_jobs_back_if_the_daemon_dies)
{
    struct client *client = set_up();
    struct daemon *daemon = (struct daemon *)client->daemon;
    stand_in("", "[ $call != 3 ] || { echo installed >&2; until [ -e go ]; do sleep 0.01; done; }");
    struct process *process = rig_start(NULL, ARGS("adopt", "--own-runner"));
    process_await(process, "installed");
    daemon_kill(daemon);
    rig_file("go", "");
    expect_text(expect_exit(process, 5)->err, "cron keeps the jobs");
    ck_assert_str_eq(text_of_file("table"), CRONTAB);
    daemon_launch(daemon);
    ck_assert_uint_eq(live_timers(client_connect(daemon)), 0);
}

/* A relay passes adopt's requests on, and kills it before the one of this number. */
static bool adopt_until(const struct client *client, int fatal)
{
    const int listener = stand_in_listen();
    struct process *process = rig_start(NULL, ARGS("adopt", "--own-runner", "--socket",
                                                   test_format("%s", getenv("TIMERD_SOCKET"))));
    struct client *peer = stand_in_accept(listener);
    struct client *upstream = client_connect(client->daemon);
    for (int number = 0; next_line(peer); number++) {
        if (number == fatal) {
            process_signal(process, SIGKILL);
            break;
        }
        send_bytes(upstream, text_of(test_format("%.*s\n", TEXT_ARGS(peer->line))));
        ck_assert(next_line(upstream));
        send_bytes(peer, text_of(test_format("%.*s\n", TEXT_ARGS(upstream->line))));
    }
    close(listener);
    return process_wait(process) == 0;
}

static void expect_safe_and_finish(struct client *client)
{
    const bool is_in_cron = !strstr(text_of_file("table"), "#timerd");
    if (is_in_cron)
        ck_assert_uint_eq(live_timers(client), 0);
    else
        expect_text(command(1, "check")->out, "timerctl adopt");
    stand_in("", "");
    adopt(0);
    expect_moved(client);
}

TEST(killed_before_any_request_it_doubles_nothing_and_then_finishes)
{
    struct client *client = set_up();
    int fatal = 0;
    for (; !adopt_until(client, fatal); fatal++) {
        expect_safe_and_finish(client);
        call(client, "timer.cancel", "{'match':'*'}");
        ck_assert_int_eq(unlink(test_format("%s/" FILE_NAME, rig_home())), 0);
        rig_file("table", CRONTAB);
    }
    ck_assert_int_gt(fatal, 10);
}

TEST_EACH(killed_around_the_crontab_program_it_does_the_same, 3)
{
    struct client *client = set_up();
    stand_in(_i == 0   ? "[ $call != 2 ] || kill -KILL $PPID"
             : _i == 1 ? "[ $call != 3 ] || kill -KILL $PPID $$"
                       : "",
             _i == 2 ? "[ $call != 3 ] || kill -KILL $PPID" : "");
    adopt(128 + SIGKILL);
    command(1, "check");
    advance_time(client, "2m");
    expect_safe_and_finish(client);
    ck_assert(!has_file("out"));
}
