/* Every view says what became of an occurrence that did not simply run. */
#include "tests/integration/runs/scene.h"

#define problems(...) output_of(expect_exit(ctl_start(__VA_ARGS__), 1))

TEST(dates_that_pass_in_a_pause_show_as_skips)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'clock':'realtime'");
    scene_run(runner, "backup", 0, "");
    ctl("pause", "backup");
    advance_time(runner, "150m");
    ck_assert_ptr_null(strstr(ctl("get", "backup"), "0s left"));
    ck_assert_str_eq(ctl("resume", "backup"),
                     "Resumed backup\nSkipped 2 dates that passed in the pause\n");
    expect_text(ctl("log"), "02:00:00.000  backup  2 skipped (paused)  -\n");
    expect_text(ctl("list"), "2 skipped (paused)\n");
    expect_text(ctl("get", "backup"), "2 skipped (paused), due 02:00:00\n");
    scene_start(runner, "backup");
    ck_assert_str_eq(ctl("runs", "backup"),
                     "STARTED              TOOK      ATTEMPT  OUTCOME\n"
                     "2030-01-01 02:30:00  -         1        executing\n"
                     "2030-01-01 02:00:00  -         -        2 skipped (paused)\n"
                     "2030-01-01 00:00:00  0s        1        ok\n");
    expect_json(json_lines(ctl("runs", "backup", "--json")), "[{'ok':true,'name':'<absent>'}]");
    expect_json(json_lines(ctl("runs", "b*", "--json", "--skips")),
                "[{'name':'backup','reason':'paused','count':2},{'name':'backup','ok':true}]");
}

TEST_EACH(resume_can_drop_the_dates_that_missed_all_would_fire, 2)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "g/bill", ",'clock':'realtime','missed':'all'");
    _i ? ctl("group", "pause", "g") : ctl("pause", "g/bill");
    advance_time(runner, "90m");
    expect_text(_i ? ctl("group", "resume", "g", "--skip") : ctl("resume", "g/bill", "--skip"),
                "Skipped 1 date");
    advance_time(runner, "1s");
    ck_assert_str_eq(ctl("ps"), "");
}

TEST(a_hung_command_is_overdue_in_every_view)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'lease':'7d'");
    scene_set(runner, "other", ",'paused':true");
    scene_start(runner, "backup");
    advance_time(runner, "2h");
    ck_assert_str_eq(problems("check"), "backup: overdue: its job has been executing for 2h\n");
    ck_assert_str_eq(ctl("list", "--overdue", "--format", "{name} {overdue}"), "backup true\n");
    expect_text(ctl("list"), "executing (overdue)");
    expect_text(ctl("ps"), "overdue\n");
    expect_text(ctl("runs", "backup"), "executing (overdue)");
    expect_text(ctl("get", "backup"), "Overdue");
    expect_text(ctl("status"), "1 timer; see 'timerctl list --overdue'");
    expect_text(
        expect_exit(script_start("\"$0\" status --prometheus | grep ^timerd_timer_overdue"), 0)
            ->out,
        "name=\"backup\"} 1\n");
}

TEST(a_date_that_no_runner_began_fails_the_check)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "backup", "--cron", "0 3 * * *", "--missed", "skip", "--", "true");
    advance_time(client, "14h");
    ck_assert_str_eq(problems("check"),
                     "backup: 1 date skipped, since no runner began the job in time\n");
    expect_text(ctl("runs", "backup"), "03:00:00  -         -        skipped (not started)\n");
}

TEST(the_run_of_a_cancelled_timer_shows_until_it_ends)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    const char *job = scene_start(runner, "backup");
    expect_text(expect_exit(ctl_start("cancel", "backup"), 0)->err, "1 run still in progress");
    expect_text(ctl("ps"), "its timer was cancelled\n");
    scene_end(runner, job, 0, "");
    ck_assert_str_eq(ctl("ps"), "");
}

TEST(retry_and_cancel_take_a_queue_and_a_state)
{
    struct client *runner = scene_open(NULL);
    for (const char *const *name = ARGS("a", "b"); *name; name++) {
        call(runner, "timer.set", "{'name':'%s','after':0,'queue':'run','attempts':1}", *name);
        scene_end(runner, scene_await_job(runner), 1, "");
    }
    scene_set(runner, "well", "");
    ctl_fails(2, "cancel");
    ck_assert_str_eq(ctl("retry", "--queue", "other"), "Retrying 0 timers\n");
    ck_assert_str_eq(ctl("retry", "a", "--queue", "run"), "Retrying 1 timer\n");
    ck_assert_str_eq(ctl("cancel", "--queue", "run", "--state", "failed"), "Cancelled 1 timer\n");
    ck_assert_str_eq(ctl("list", "--format", "{name}"), "well\na\n");
}

TEST(the_flags_of_alerts_come_and_go_together)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "a", "--every", "1h", "--on-failure", "x", "--on-recovery", "y", "--alert-after",
        "3", "--", "true");
    expect_json(get_timer(client, "a"),
                "{'alert_recovery':true,'alert_after':3,'failure_queue':'run-failures'}");
    ctl("edit", "a", "--unset", "on-failure");
    expect_json(get_timer(client, "a"), "{'alert_recovery':true,'failure_queue':'run-failures'}");
    ctl("edit", "a", "--unset", "on-recovery", "--unset", "alert-after");
    expect_json(get_timer(client, "a"), "{'alert_recovery':'<absent>','failure_queue':'<absent>'}");
}

TEST(edits_at_once_all_apply)
{
    struct client *client = serve_fake(NULL);
    struct process *editors[12];
    ctl("set", "a", "1h", "--", "true");
    for (size_t i = 0; i < COUNT_OF(editors); i++)
        editors[i] = ctl_start("edit", "a", "--env", test_format("V%zu=x", i));
    for (size_t i = 0; i < COUNT_OF(editors); i++)
        ck_assert_str_eq(expect_exit(editors[i], 0)->err, "");
    ck_assert_uint_eq(json_object_size(json_at(get_timer(client, "a"), "payload.env")),
                      COUNT_OF(editors));
}

TEST(root_sees_every_namespace)
{
    require_root();
    struct daemon *daemon;
    struct client *runner = scene_open(&daemon);
    scene_set(runner, "mine", "");
    struct client *other = client_connect_as(daemon, (struct identity){61001, 61001, NULL, 0});
    call(other, "timer.set", "{'name':'theirs','after':0,'queue':'q'}");
    advance_time(runner, "1s");
    ctl("check");
    ck_assert_str_eq(problems("check", "--all-users"),
                     "user:61001 theirs: its job has been ready for 1s, and there is no worker\n");
    expect_json(
        json_lines(ctl("list", "--all-users", "--json")),
        "[{'namespace':'user:root','name':'mine'},{'namespace':'user:61001','name':'theirs'}]");
    expect_text(ctl("ps", "--all-users"), "user:61001\nNAME");
    const char *metrics = ctl("status", "--all-users", "--prometheus");
    ck_assert_uint_eq(count_of(metrics, "\ntimerd_up{"), 2);
    ck_assert_uint_eq(count_of(metrics, "# TYPE timerd_up "), 1);
}

TEST(a_set_that_discards_a_waiting_job_says_so)
{
    struct client *client = serve_fake(NULL);
    const char *const *set = ARGS("set", "mail", "--every", "1h", "--queue", "q");
    for (int round = 0; round < 2; round++)
        ck_assert_str_eq(expect_exit(ctl_start_with(NULL, set), 0)->err, "");
    advance_time(client, "2h");
    expect_text(expect_exit(ctl_start_with(NULL, set), 0)->err, "had a job waiting to run");
}
