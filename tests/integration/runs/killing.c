/* timerctl kill, cancel --kill and retry. */
#include <signal.h>

#include "tests/integration/runs/scene.h"

static void end_by_signal(struct client *runner, const char *job)
{
    call(runner, "job.retry", "{'job':'%s','result':{'exit':143,'signal':15}}", job);
}

TEST(kill_succeeds_once_the_worker_says_so_and_the_schedule_goes_on)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'attempts':3");
    const char *job = scene_start(runner, "backup");
    struct process *killer = ctl_start("kill", "backup");
    expect_event(runner, "job.revoked", "{'reason':'aborted'}");
    expect_text(ctl("ps"), "executing");
    ck_assert(!process_ended(killer));
    end_by_signal(runner, job);
    ck_assert_str_eq(expect_exit(killer, 0)->out, "Ended the run of backup: killed by SIGTERM\n");
    expect_json(get_timer(runner, "backup"),
                "{'state':'running','last_run':{'failure':'aborted'}}");
    expect_text(ctl_fails(1, "kill", "backup"), "not running");
    ctl_fails(3, "kill", "absent");
}

TEST_EACH(kill_fails_if_the_worker_never_answers, 2)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    scene_start(runner, "backup");
    struct process *killer = ctl_start("kill", "backup");
    expect_event(runner, "job.revoked", "{'reason':'aborted'}");
    if (_i == 0)
        advance_time(runner, "1m");
    else
        client_close(runner);
    expect_text(expect_exit(killer, 1)->err, "may still be running");
}

TEST(kill_gives_up_a_job_that_is_not_executing)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "retrying", ",'attempts':3");
    scene_run(runner, "retrying", 1, "");
    call(runner, "timer.set", "{'name':'queued','after':0,'queue':'unserved'}");
    expect_text(ctl("kill", "retrying"), "Gave up the job of retrying");
    expect_text(ctl("kill", "queued"), "Gave up the job of queued");
    ck_assert_str_eq(ctl("ps"), "");
}

TEST(cancel_with_kill_ends_the_runs_and_removes_the_timers)
{
    struct client *runner = scene_open(NULL);
    for (const char *const *name = ARGS("g/a", "g/b", "g/idle", "other"); *name; name++)
        scene_set(runner, *name, "");
    const char *const jobs[] = {scene_start(runner, "g/a"), scene_start(runner, "g/b")};
    struct process *killer = ctl_start("cancel", "--kill", "g/*", "absent");
    for (size_t i = 0; i < 2 * COUNT_OF(jobs); i++)
        expect_event(runner, "job.revoked", "{'reason':'%s'}",
                     i < COUNT_OF(jobs) ? "cancelled" : "aborted");
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        end_by_signal(runner, jobs[i]);
    ck_assert_uint_eq(count_of(expect_exit(killer, 0)->out, "Ended the run of g/"), 2);
    expect_text(killer->out, "Cancelled 3 timers");
    expect_json(json_lines(ctl("list", "--json")), "[{'name':'other'}]");
}

TEST_EACH(kill_reaches_the_run_of_a_timer_that_was_cancelled_or_replaced, 2)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    const char *job = scene_start(runner, "backup");
    if (_i == 0)
        ctl("cancel", "backup");
    else
        scene_set(runner, "backup", "");
    expect_event(runner, "job.revoked", "{}");
    struct process *killer = ctl_start("kill", "backup");
    expect_event(runner, "job.revoked", "{'reason':'aborted'}");
    end_by_signal(runner, job);
    expect_text(expect_exit(killer, 0)->out, "Ended the run of backup");
}

TEST_EACH(kill_ends_a_real_command, 2)
{
    struct client *client = serve(NULL);
    ctl_start("runner");
    ctl("set", "nap", "0", "--", "sleep", "600");
    const json_t *timer = await_timer(client, "nap", "{'job':{'progress':{'pid':'<any>'}}}");
    const pid_t pid = (pid_t)integer_at(timer, "job.progress.pid");
    ck_assert_int_eq(kill(pid, 0), 0);
    expect_text(_i == 0 ? ctl("kill", "nap") : ctl("cancel", "nap", "--kill"),
                "Ended the run of nap");
    ck_assert_int_ne(kill(pid, 0), 0);
}

TEST(retry_starts_a_job_that_backs_off_or_has_failed)
{
    struct client *runner = scene_open(NULL);
    call(runner, "timer.set", "{'name':'hook','after':0,'queue':'run','attempts':2,'backoff':60}");
    scene_end(runner, scene_await_job(runner), 1, "");
    ck_assert_str_eq(ctl("retry", "hook"), "Retrying hook\n");
    const json_t *second = expect_event(runner, "job.assigned", "{'attempt':2}");
    expect_text(ctl_fails(1, "retry", "hook"), "nothing to retry");
    scene_end(runner, string_at(second, "job"), 1, "");
    ck_assert_str_eq(ctl("retry", "h*"), "Retrying 1 timer matching h*\n");
    expect_event(runner, "job.assigned", "{'attempt':1}");
    ctl_fails(3, "retry", "absent");
}

TEST(kill_says_so_if_a_date_that_the_run_held_up_starts_another)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'lease':'1d'");
    const char *job = scene_start(runner, "backup");
    advance_time(runner, "90m");
    struct process *killer = ctl_start("kill", "backup");
    expect_event(runner, "job.revoked", "{'reason':'aborted'}");
    end_by_signal(runner, job);
    expect_text(expect_exit(killer, 0)->err, "came due again meanwhile, so another run");
}

TEST(kill_carries_on_through_a_restart)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = ctl_start("runner");
    ctl("set", "nap", "0", "--", "sleep", "600");
    const json_t *timer = await_timer(client, "nap", "{'job':{'progress':{'pid':'<any>'}}}");
    process_signal(runner, SIGSTOP);
    struct process *killer = ctl_start("kill", "nap");
    process_await(killer, "waiting for the worker");
    daemon_restart(daemon);
    process_await(killer, "reconnected");
    process_signal(runner, SIGCONT);
    expect_text(expect_exit(killer, 0)->out, "Ended the run of nap");
    ck_assert_int_ne(kill((pid_t)integer_at(timer, "job.progress.pid"), 0), 0);
}

TEST_EACH(kill_that_starts_during_a_restart_carries_on, 4)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    ctl_start("runner");
    ctl("set", "nap", "0", "--", "sleep", "600");
    const json_t *timer = await_timer(client, "nap", "{'job':{'progress':{'pid':'<any>'}}}");
    /* After a stop the socket is absent, and after a crash it refuses. */
    if (_i % 2)
        daemon_kill(daemon);
    else
        daemon_stop(daemon);
    struct process *killer =
        _i / 2 ? ctl_start("cancel", "--kill", "nap") : ctl_start("kill", "nap");
    process_await(killer, "in case it is restarting");
    daemon_launch(daemon);
    expect_text(expect_exit(killer, 0)->out, "Ended the run of nap");
    ck_assert_int_ne(kill((pid_t)integer_at(timer, "job.progress.pid"), 0), 0);
}

TEST_EACH(kill_carries_on_if_its_first_request_is_never_answered, 2)
{
    const int listener = stand_in_listen();
    struct process *killer =
        _i ? ctl_start("kill", "nap", "--namespace", "user:61001") : ctl_start("kill", "nap");
    for (int tries = 0; tries < 2; tries++) {
        struct client *peer = stand_in_accept(listener);
        expect_request(peer, _i ? "namespace.use" : "subscribe", "{}");
        stand_in_hang_up(peer);
    }
    process_signal(killer, SIGKILL);
}

TEST_EACH(kill_believes_an_end_that_overtakes_its_questions_after_a_restart, 2)
{
    const bool is_told = _i == 0;
    const int listener = stand_in_listen();
    struct process *killer = ctl_start("kill", "nap");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':1}");
    answer(peer, expect_request(peer, "timer.get", "{}"), "{'id':7,'name':'nap'}");
    expect_request(peer, "timer.abort", "{}");
    stand_in_hang_up(peer);

    peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':1}");
    const char *const *methods =
        is_told ? ARGS("timer.get", "timer.abort", "timer.get") : ARGS("timer.get", "timer.abort");
    for (const char *const *method = methods; *method; method++) {
        const long long request = expect_request(peer, *method, "{}");
        if (is_told && method == methods)
            notify(peer, "job.ended",
                   "{'name':'nap','id':7,'failure':'aborted','result':{'exit':143}}");
        send_line(peer, "{'id':%lld,'error':{'code':1,'message':'no such timer'}}", request);
    }
    if (is_told)
        expect_text(expect_exit(killer, 0)->out, "Ended the run of nap");
    else
        expect_text(expect_exit(killer, 1)->err, "may still be going on");
}

TEST(kill_gives_up_on_a_daemon_that_never_comes)
{
    expect_text(ctl_fails(5, "kill", "nap", "--socket", test_format("%s/none", test_folder())),
                "cannot reach timerd");
}

TEST_EACH(kill_waits_for_every_overlapping_run, 2)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "poll", ",'overlap':2,'lease':'1d'");
    advance_time(runner, "2h");
    const char *const jobs[] = {scene_await_job(runner), scene_await_job(runner)};
    struct process *killer = _i ? ctl_start("cancel", "--kill", "poll") : ctl_start("kill", "poll");
    for (size_t aborted = 0; aborted < COUNT_OF(jobs);)
        aborted +=
            strcmp(string_at(expect_event(runner, "job.revoked", "{}"), "reason"), "aborted") == 0;
    end_by_signal(runner, jobs[0]);
    process_await(killer, "Ended the run");
    end_by_signal(runner, jobs[1]);
    ck_assert_uint_eq(count_of(expect_exit(killer, 0)->out, "Ended the run"), 2);
    ck_assert_uint_eq(count_of(killer->err, "came due again"), 0);
}
