/* timerctl run and runs --follow. */
#include <signal.h>

#include "tests/integration/runs/scene.h"

TEST(run_shows_output_as_it_comes_and_exits_as_the_command_does)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    struct process *run = ctl_start("run", "backup");
    const char *job = scene_await_job(runner);
    scene_print(runner, job, 0, "one\\nt");
    process_await(run, "one\nt");
    scene_print(runner, job, 4, "two\\n");
    process_await(run, "two\n");
    scene_end(runner, job, 42, "one\\ntwo\\nthree");
    ck_assert_str_eq(expect_exit(run, 42)->out, "one\ntwo\nthree");
    ck_assert_str_eq(run->err, "timerctl: backup failed (exit 42)\n");
    expect_json(get_timer(runner, "backup"), "{'remaining':3600}");
}

TEST(run_passes_on_all_that_a_real_command_prints)
{
    serve(NULL);
    ctl_start("runner");
    ctl("set", "count", "--every", "1h", "--shell", "seq 5000; exit 3");
    WAIT_UNTIL(strstr(ctl("status"), "1 attached"));
    ck_assert_str_eq(expect_exit(ctl_start("run", "count"), 3)->out,
                     process_run(ARGS("seq", "5000"), NULL)->out);
}

TEST(run_tells_of_output_that_it_missed_and_of_a_retry)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'attempts':2");
    struct process *run = ctl_start("run", "backup");
    call(runner, "job.retry", "{'job':'%s','result':{'exit':1,'offset':2048,'output':'end'}}",
         scene_await_job(runner));
    ck_assert_str_eq(expect_exit(run, 1)->out, "end");
    expect_text(run->err, "2.0 KiB of output not shown");
    expect_text(run->err, "will be retried");
}

TEST(run_follows_a_one_shot_that_is_gone_afterwards)
{
    struct client *runner = scene_open(NULL);
    call(runner, "timer.set", "{'name':'once','after':'1h','queue':'run'}");
    struct process *run = ctl_start("run", "once", "--json");
    scene_end(runner, scene_await_job(runner), 0, "done");
    expect_json(json_lines(expect_exit(run, 0)->out), "[{'ok':true,'result':{'output':'done'}}]");
}

TEST(run_says_why_it_cannot_start_and_leaves_no_job_behind)
{
    struct client *runner = serve_fake(NULL);
    scene_set(runner, "backup", "");
    call(runner, "timer.set", "{'name':'tea','after':'1h'}");
    ctl_fails(3, "run", "absent");
    expect_text(ctl_fails(1, "run", "tea"), "no command");
    expect_text(ctl_fails(1, "run", "backup"), "no runner");
    call(runner, "job.take", "{'queue':'run'}");
    call(runner, "timer.pause", "{'name':'backup'}");
    expect_text(ctl_fails(1, "run", "backup"), "paused");
    expect_json(call(runner, "daemon.stats", "{}"), "{'fired':0}");
    call(runner, "timer.resume", "{'name':'backup'}");
    scene_start(runner, "backup");
    expect_text(ctl_fails(1, "run", "backup"), "already running");
}

TEST(run_succeeds_only_if_the_command_did)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    struct process *run = ctl_start("run", "backup");
    scene_await_job(runner);
    call(runner, "timer.cancel", "{'name':'backup'}");
    expect_text(expect_exit(run, 4)->err, "outcome is unknown");

    scene_set(runner, "other", "");
    run = ctl_start("run", "other");
    scene_await_job(runner);
    client_close(runner);
    expect_text(expect_exit(run, 1)->err, "worker lost");
}

static void heed_interrupts(void)
{
    signal(SIGINT, SIG_DFL);
}

TEST(an_interrupted_run_says_that_the_command_goes_on)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    struct process *run = ctl_start_with(&(struct process_options){.prepare = heed_interrupts},
                                         ARGS("run", "backup"));
    scene_print(runner, scene_await_job(runner), 0, "started\\n");
    process_await(run, "started");
    process_signal(run, SIGINT);
    expect_text(expect_exit(run, 128 + SIGINT)->err, "'timerctl kill' ends it");
}

TEST(follow_goes_on_from_the_history_and_through_a_restart)
{
    struct daemon *daemon;
    struct client *runner = scene_open(&daemon);
    scene_set(runner, "backup", "");
    scene_run(runner, "backup", 3, "old");
    const char *job = scene_start(runner, "backup");
    scene_print(runner, job, 0, "so far\\n");
    struct process *follower = ctl_start("runs", "backup", "--follow");
    process_await(follower, "so far\n");
    scene_end(runner, job, 0, "so far\\nand \\u001b[2J");
    process_await(follower, "ok\n");
    ck_assert_str_eq(follower->out, "STARTED              TOOK      ATTEMPT  OUTCOME\n"
                                    "2030-01-01 00:00:00  0s        1        failed (exit 3)\n"
                                    "2030-01-01 00:00:00  -         1        executing\n"
                                    "    so far\n"
                                    "    and \\u001b[2J\n"
                                    "2030-01-01 00:00:00  0s        1        ok\n");
    process_signal(follower, SIGSTOP);
    daemon_restart(daemon);
    runner = client_connect(daemon);
    call(runner, "job.take", "{'queue':'run'}");
    scene_run(runner, "backup", 0, "unheard");
    process_signal(follower, SIGCONT);
    process_await(follower, "    unheard\n");
    scene_run(runner, "backup", 0, "later");
    process_await(follower, "    later\n");
    ck_assert_uint_eq(count_of(follower->out, "so far"), 1);
    ck_assert_uint_eq(count_of(follower->out, "unheard"), 1);
    ck_assert_uint_eq(count_of(follower->out, "exit 3"), 1);
    ck_assert_uint_eq(count_of(follower->err, "warning"), 0);
}

TEST(follow_takes_a_pattern_and_shows_skips)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "g/a", "");
    scene_set(runner, "g/b", "");
    const char *first = scene_start(runner, "g/a");
    struct process *follower = ctl_start("runs", "g/*", "-f");
    process_await(follower, "executing");
    scene_run(runner, "g/b", 0, "of b");
    call(runner, "job.skip", "{'job':'%s'}", first);
    process_await(follower, "declined)\n");
    ck_assert_str_eq(follower->out,
                     "NAME  STARTED              TOOK      ATTEMPT  OUTCOME\n"
                     "g/a   2030-01-01 00:00:00  -         1        executing\n"
                     "g/b   2030-01-01 00:00:00  -         1        executing\n"
                     "g/b   2030-01-01 00:00:00  0s        1        ok\n"
                     "    of b\n"
                     "g/a   2030-01-01 00:00:00  -         -        skipped (declined)\n");
}

TEST(run_tells_of_a_command_that_declines)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    struct process *run = ctl_start("run", "backup");
    call(runner, "job.skip", "{'job':'%s'}", scene_await_job(runner));
    expect_text(expect_exit(run, 0)->err, "skipped (declined)");
}
