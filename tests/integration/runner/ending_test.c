/* Each way to end a run ends all that it started, and nothing else. */
#include <signal.h>

#include "tests/integration/runner/helpers.h"

/* An orphan in a session of its own that ignores SIGTERM, under a command that waits. */
#define STUBBORN "(setsid sh -c 'trap \"\" TERM; echo >&3; read -r _ <&4' &); linger"
#define ESCAPING "(setsid sh -c 'echo >&3; read -r _ <&4' &); linger"

TEST(a_time_limit_ends_a_child_that_has_left_the_session)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    /* On a busy machine the limit can come before the child has started. */
    for (int limit = 200; !tether_take_arrival(tether); limit *= 2) {
        set_script("a", test_format("%s" ESCAPING, tether->prelude),
                   ARGS("--kill-after", test_format("%dms", limit)));
        await_timer(client, "a", "{'state':'failed','last_run':{'result':{'timed_out':true}}}");
    }
    ck_assert(!tether_is_held(tether));
    expect_text(stop_runner(runner)->err, "a: the command failed (timed out");
}

TEST(a_kill_succeeds_only_once_everything_has_ended)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    start_tethered("a", tether, "echo begun; " STUBBORN, ARGS("--lease", "6s"));
    ctl("kill", "a");
    ck_assert(!tether_is_held(tether));
    await_run(client, "a", "{'ok':false,'failure':'aborted','result':{'output':'begun\\n'}}");
    stop_runner(runner);
}

TEST(a_kill_spares_other_runs_and_what_they_have_left_behind)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *left = tether_new();
    struct tether *beside = tether_new();
    const struct tether *doomed = tether_new();
    start_tethered("a", left, "(arrive; linger; echo still here) &", NULL);
    await_run(client, "a", "{'ok':true}");
    start_tethered("b", beside, "arrive; linger", NULL);
    start_tethered("a", doomed, ESCAPING, NULL);
    ctl("kill", "a");
    ck_assert(!tether_is_held(doomed));

    tether_release(left);
    tether_release(beside);
    process_await(runner, "a: still here\n");
    await_run(client, "b", "{'ok':true}");
    stop_runner(runner);
}

TEST(the_death_of_the_runner_ends_its_runs)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    start_tethered("a", tether, STUBBORN, ARGS("--lease", "1h"));
    process_signal(runner, SIGKILL);
    await_run(client, "a", "{'ok':false,'failure':'worker_lost'}");
    /* The daemon hears only afterwards, so that no other run can start beside it. */
    ck_assert(!tether_is_held(tether));
}

TEST(a_run_ends_with_its_lease_while_the_runner_is_stopped)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    start_tethered("a", tether, STUBBORN, ARGS("--lease", "2s"));
    process_signal(runner, SIGSTOP);
    WAIT_UNTIL(!tether_is_held(tether));
    await_run(client, "a", "{'ok':false,'failure':'lease_expired'}");

    process_signal(runner, SIGCONT);
    set_script("b", "true", NULL);
    await_run(client, "b", "{'ok':true}");
    expect_text(stop_runner(runner)->err, "its lease was not renewed");
}

#define SIGNAL_KEEPER(name) "[ $(cat /proc/$PPID/comm) = timerd-keeper ] && kill -" name " $PPID; "

TEST(a_run_whose_keeper_is_killed_fails_and_ends_and_no_other_does)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    /* The first tether holds the script back until the runner knows its pid. */
    struct tether *start = tether_new();
    start_tethered("a", start,
                   test_format("arrive; linger; %s linger & timeout 600 cat <&4 & "
                               "(setsid env -i sh -c 'read -r _ <&4' &); arrive; %s linger",
                               tether->prelude, SIGNAL_KEEPER("KILL")),
                   NULL);
    await_timer(client, "a", "{'job':{'progress':{'pid':'<any>'}}}");
    const struct tether *left = tether_new();
    start_tethered("b", left, "(arrive; linger) &", NULL);
    await_run(client, "b", "{'ok':true}");
    tether_release(start);
    tether_await_arrival(tether);
    await_run(client, "a", "{'ok':false,'result':{'signal':9,'reason':'keeper_lost'}}");
    ck_assert(!tether_is_held(tether));
    ck_assert(tether_is_held(left));
    stop_runner(runner);
}

TEST(a_commands_process_group_ends_even_if_the_runner_and_the_keeper_die_together)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const struct tether *tether = tether_new();
    struct tether *start = tether_new();
    start_tethered(
        "a", start,
        test_format("arrive; linger; %s (trap '' TERM IO; linger) | cat & arrive; %s wait",
                    tether->prelude, SIGNAL_KEEPER("KILL")),
        ARGS("--lease", "1h"));
    await_timer(client, "a", "{'job':{'progress':{'pid':'<any>'}}}");
    process_signal(runner, SIGSTOP);
    tether_release(start);
    tether_await_arrival(tether);
    WAIT_UNTIL(!tether_is_held(tether));
    process_signal(runner, SIGKILL);
    await_run(client, "a", "{'ok':false,'failure':'worker_lost'}");
}

TEST(a_command_that_exits_0_at_its_time_limit_has_failed)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    /* On a busy machine the limit can come before the trap is set. */
    const json_t *run = NULL;
    for (int limit = 100; !run || integer_at(run, "result.exit") != 0; limit *= 2) {
        const char *name = test_format("a%d", limit);
        set_script(name, "trap 'exit 0' TERM; sleep 600 & wait",
                   ARGS("--kill-after", test_format("%dms", limit), "--on-failure",
                        "echo alert: $TIMERD_FAILURE"));
        run = await_run(client, name, "{'ok':false,'result':{'reason':'timed_out'}}");
    }
    process_await(runner, "alert: timed out, exit 0");
    stop_runner(runner);
}

TEST(a_command_that_signals_its_parent_reaches_the_worker)
{
    struct client *client = serve(NULL);
    call(client, "timer.set", "{'name':'a','after':0,'queue':'q'}");
    call(client, "timer.set", "{'name':'b','after':0,'queue':'q'}");
    const char *script = SIGNAL_KEEPER("TERM") "echo ran";
    ck_assert_str_eq(ctl("work", "q", "--", "sh", "-c", script), "ran\n");
}

TEST(a_stopped_runner_gives_a_grace_and_records_the_outcome)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, ARGS("runner", "--stop-grace", "100ms"));
    const struct tether *tether = tether_new();
    start_tethered("a", tether, "trap 'echo tidied; exit 0' TERM; " ESCAPING, NULL);
    stop_runner(runner);
    ck_assert(!tether_is_held(tether));
    expect_json(get_timer(client, "a"), "{'last_run':{'ok':false,'result':{'exit':0,'reason':'"
                                        "runner_stopped','output':'tidied\\n'}}}");
}

TEST(only_a_shared_runner_ends_a_command_while_the_daemon_is_silent)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *own = start_runner(client, NULL, ARGS("runner", "--jobs", "1"));
    const struct tether *kept = tether_new();
    const struct tether *ended = tether_new();
    start_tethered("a", kept, "arrive; linger", ARGS("--lease", "2s"));
    struct process *shared = ctl_start("runner", "--shared");
    start_tethered("b", ended, STUBBORN, ARGS("--lease", "4s"));
    process_signal(daemon->process, SIGSTOP);
    WAIT_UNTIL(!tether_is_held(ended));
    const bool is_kept = tether_is_held(kept);
    process_signal(daemon->process, SIGCONT);
    ck_assert(is_kept);
    await_run(client, "b", "{'ok':false}");
    expect_text(stop_runner(shared)->err, "its lease was not renewed");
    process_signal(own, SIGKILL);
}
