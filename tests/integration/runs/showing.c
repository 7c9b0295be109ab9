/* How runs and jobs look in runs, ps, list and get. */
#include "tests/integration/runs/scene.h"

TEST(runs_lists_the_history_newest_first)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    expect_text(expect_exit(ctl_start("runs", "backup"), 0)->err, "no finished run");
    const char *job = scene_start(runner, "backup");
    advance_time(runner, "12s");
    scene_end(runner, job, 0, "a\\tb\\n");
    scene_run(runner, "backup", 3, "no room");
    ck_assert_str_eq(ctl("runs", "backup", "--output", "-n", "5000"),
                     "STARTED              TOOK      ATTEMPT  OUTCOME\n"
                     "2030-01-01 00:00:12  0s        1        failed (exit 3)\n"
                     "    no room\n"
                     "2030-01-01 00:00:00  12s       1        ok\n"
                     "    a       b\n");
    ck_assert_uint_eq(count_of(ctl("runs", "backup"), "\n"), 3);
    expect_json(json_lines(ctl("runs", "backup", "-n1", "--json")), "[{'seq':2,'ok':false}]");
    ctl_fails(3, "runs", "absent");
}

TEST(tables_say_what_each_job_is_doing_and_json_keeps_its_words)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "idle", "");
    scene_set(runner, "busy", "");
    scene_set(runner, "flaky", ",'attempts':3,'backoff':'1m'");
    scene_run(runner, "flaky", 2, "");
    scene_print(runner, scene_start(runner, "busy"), 0, "");
    advance_time(runner, "5s");
    call(runner, "timer.set", "{'name':'mail','after':0,'queue':'outbox'}");
    advance_time(runner, "5s");
    ck_assert_str_eq(ctl("ps"),
                     "NAME   STATE      SINCE     FOR  ATTEMPT  HOST  PID  NOTE\n"
                     "busy   executing  00:00:00  10s  1        db1   42\n"
                     "flaky  retrying   00:00:00  10s  2        -     -    next attempt 00:01:00\n"
                     "mail   queued     00:00:05  5s   1        -     -    no worker\n");
    expect_json(json_lines(ctl("ps", "b*", "--json")), "[{'name':'busy','state':'waiting'}]");
    const char *table = ctl("list");
    for (const char *const *row =
             ARGS("idle   scheduled", "busy   executing", "flaky  retrying", "queued (no worker)");
         *row; row++)
        expect_text(table, *row);
    ck_assert_str_eq(ctl("list", "--format", "{state} {job.state} {last_run.result.exit}", "f*"),
                     "waiting backoff 2\n");
    expect_text(ctl("get", "busy"), "on db1, pid 42");
}

TEST(get_shows_the_last_few_lines_and_how_to_see_more)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "count", "");
    const char *output = "";
    for (int line = 1; line <= 500; line++)
        output = test_format("%s%d\\n", output, line);
    scene_run(runner, "count", 0, output);
    const char *shown = ctl("get", "count");
    expect_text(shown, " 496\n");
    expect_text(shown, " 500\n");
    expect_text(shown, "timerctl output count");
    ck_assert_uint_lt(count_of(shown, "\n"), 24);
    ck_assert_uint_eq(count_of(ctl("runs", "count", "--output"), "\n"), 502);
    scene_run(runner, "count", 1, test_format("%4000s", "the cause"));
    expect_text(ctl("get", "count"), " the cause\n");
    ck_assert_uint_lt(strlen(ctl("get", "count")), 1000);
}

TEST(nothing_that_a_worker_sends_reaches_the_terminal_raw)
{
    struct client *runner = scene_open(NULL);
    const char *nasty = "x\\u001b]0;\\u0007\\u009b\\ry\\u202e\\u2066";
    scene_set(runner, "a", "");
    scene_run(runner, "a", 1, nasty);
    call(runner, "job.retry", "{'job':'%s','result':'%s'}", scene_start(runner, "a"), nasty);
    call(runner, "job.touch", "{'job':'%s','progress':{'host':'%s','pid':1}}",
         scene_start(runner, "a"), nasty);
    const char *const shown[] = {
        ctl("runs", "a", "--output"),
        ctl("runs", "a", "--json"),
        ctl("ps"),
        ctl("get", "a"),
        ctl("list", "--format", "{last_run.result}{job.progress.host}"),
    };
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        expect_text(shown[i], nasty);
        ck_assert(!strpbrk(shown[i], "\033\a\r\x9b\xe2"));
    }
}

TEST(views_for_people_show_the_names_of_variables_and_no_values)
{
    struct client *runner = scene_open(NULL);
    ctl("set", "a", "--every", "1h", "--env", "PGPASSWORD=hunter2", "--on-failure", "true", "--",
        "true");
    scene_run(runner, "a", 1, "");
    advance_time(runner, "1s");
    const char *report =
        string_at(call(runner, "timer.list", "{'queue':'run-failures'}"), "timers.0.name");
    const char *const shown[] = {ctl("get", "a"), ctl("get", report), ctl("log"),
                                 ctl("watch", "--since", "1h", "--count", "1")};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        expect_text(shown[i], "PGPASSWORD");
        ck_assert_uint_eq(count_of(shown[i], "hunter2"), 0);
    }
    expect_text(ctl("get", "a", "--json"), "hunter2");
}

TEST(get_leads_with_what_matters_and_leaves_out_defaults)
{
    struct client *runner = scene_open(NULL);
    ctl("set", "a", "--every", "1h", "--chdir", "/", "--backoff", "5s", "--", "true");
    call(runner, "job.retry", "{'job':'%s','result':{'exit':0,'reason':'runner_stopped'}}",
         scene_start(runner, "a"));
    ck_assert_str_eq(
        ctl("get", "a"),
        test_format("Name       a\n"
                    "State      scheduled\n"
                    "Due        Tue 2030-01-01 01:00:00 UTC\n"
                    "Remaining  1h (0s elapsed)\n"
                    "Schedule   every 1h\n"
                    "Came due   1 time\n"
                    "Failures   1 in a row; last success never\n"
                    "Last run   failed (runner stopped, exit 0), started 00:00:00, took 0s\n"
                    "Command    true\n"
                    "Folder     /\n"
                    "Backoff    5s\n"
                    "Id         %lld\n",
                    integer_at(get_timer(runner, "a"), "id")));
}
