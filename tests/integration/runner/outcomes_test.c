/* What the daemon records of a runner's work, when either of them is in trouble. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "tests/integration/runner/helpers.h"

static const char *host_name(void)
{
    char host[256];
    ck_assert_int_eq(gethostname(host, sizeof host), 0);
    return test_format("%s", host);
}

TEST(a_condition_that_says_no_leaves_a_skip_and_raises_no_alert)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    for (const char *const *status = ARGS("1", "125"); *status; status++) {
        set_script(*status, "echo RAN",
                   ARGS("--only-if", test_format("exit %s", *status), "--on-failure", "echo RAN"));
        await_timer(
            client, *status,
            "{'state':'done','last_run':'<absent>','last_skip':{'seq':1,'reason':'declined'}}");
    }
    ctl("check");
    ck_assert_str_eq(stop_runner(runner)->out, "");
    expect_text(runner->err, "125: the command was skipped by its only-if");
}

TEST(a_runner_that_dies_after_a_restart_of_the_daemon_loses_its_run_at_once)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_runner(client, NULL, ARGS("runner", "--jobs", "1"));
    const struct tether *tether = tether_new();
    start_tethered("a", tether, "arrive; linger", ARGS("--lease", "1h"));
    daemon_kill(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    await_timer(client, "a", "{'job':{'progress':{'pid':'<any>'}}}");
    process_signal(runner, SIGKILL);
    await_timer(client, "a",
                test_format("{'state':'failed','last_run':{'failure':'worker_lost','host':'%s'}}",
                            host_name()));
    ck_assert(!tether_is_held(tether));
}

TEST(a_daemon_that_stands_still_for_longer_than_a_lease_harms_no_run)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *brief = tether_new();
    struct tether *lasting = tether_new();
    start_tethered("brief", brief, "arrive; linger", ARGS("--lease", "3s"));
    start_tethered("lasting", lasting, "arrive; linger", ARGS("--lease", "3s"));
    process_signal(daemon->process, SIGSTOP);
    tether_release(brief);
    process_await(runner, "brief: the command succeeded");
    poll(NULL, 0, 3500);
    process_signal(daemon->process, SIGCONT);
    const json_t *waited = await_run(client, "brief", "{'ok':true}");
    tether_release(lasting);
    const json_t *lasted = await_run(client, "lasting", "{'ok':true}");
    /* The wait to report is no part of a run. */
    ck_assert_double_gt(number_at(lasted, "ended") - number_at(waited, "ended"), 3);
    ck_assert_uint_eq(count_of(stop_runner(runner)->err, "started"), 2);
}

TEST(a_job_that_a_frozen_runner_never_began_goes_to_another_at_no_cost)
{
    struct client *client = serve(NULL);
    struct process *frozen = start_runner(client, NULL, NULL);
    process_signal(frozen, SIGSTOP);
    set_script("a", "echo ran", ARGS("--lease", "1h"));
    await_timer(client, "a", "{'job':{'state':'assigned'}}");
    struct process *other = ctl_start("runner");
    await_run(client, "a", "{'ok':true}");
    process_signal(frozen, SIGCONT);
    ck_assert_str_eq(stop_runner(other)->out, "a: ran\n");
    set_script("b", "true", NULL);
    await_run(client, "b", "{'ok':true}");
    ck_assert_str_eq(stop_runner(frozen)->out, "");
    expect_json(call(client, "timer.runs", "{'name':'a'}"), "{'runs':[{'ok':true,'attempt':1}]}");
}

TEST(a_run_that_fails_after_its_timer_was_cancelled_raises_the_alert)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *tether = tether_new();
    start_tethered("a", tether, "arrive; linger; exit 3",
                   ARGS("--on-failure", "echo $TIMERD_KIND: $TIMERD_FAILURE on $TIMERD_HOST"));
    ctl("cancel", "a");
    tether_release(tether);
    process_await(runner, test_format("a: failed: exit 3 on %s\n", host_name()));
    stop_runner(runner);
}

TEST(a_check_alerts_at_its_third_failure_and_at_its_recovery)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    ctl("set", "a", "--rest", "1ms", "--times", "6", "--alert-after", "3", "--alert-every", "1h",
        "--on-failure", "echo $TIMERD_KIND $TIMERD_FAILURES", "--on-recovery",
        "echo well $TIMERD_KIND", "--script", "((TIMERD_SEQ > 4))");
    await_timer(client, "a", "{'state':'done'}");
    process_await(runner, "the on-recovery command succeeded");
    ck_assert_str_eq(stop_runner(runner)->out, "a: failed 3\na: well recovered\n");
}

TEST(a_hung_command_raises_an_alert_once_it_is_overdue)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *tether = tether_new();
    start_tethered("a", tether, "arrive; linger",
                   ARGS("--max-age", "200ms", "--on-failure", "echo $TIMERD_KIND"));
    process_await(runner, "a: overdue\n");
    tether_release(tether);
    await_run(client, "a", "{'ok':true}");
    stop_runner(runner);
}

TEST(a_command_runs_only_where_its_label_or_host_is)
{
    struct client *client = serve(NULL);
    struct process *plain = start_runner(client, NULL, NULL);
    set_script("labelled", "echo ran", ARGS("--runs-on", "db"));
    set_script("named", "echo ran", ARGS("--runs-on", host_name()));
    await_run(client, "named", "{'ok':true}");
    struct process *labelled = ctl_start("runner", "--label", "web", "--label", "db");
    await_run(client, "labelled", "{'ok':true}");
    ck_assert_str_eq(stop_runner(plain)->out, "named: ran\n");
    ck_assert_str_eq(stop_runner(labelled)->out, "labelled: ran\n");
    expect_text(ctl_fails(2, "runner", "--label", "a*"), "--label");
}

TEST_EACH(a_lock_passes_on_only_when_its_holder_is_gone, 3)
{
    struct client *client = serve(NULL);
    struct process *first = start_runner(client, NULL, NULL);
    const struct tether *holder = tether_new();
    start_tethered("a", holder, "trap '' TERM; arrive; linger",
                   ARGS("--lock", "l", "--lease", _i == 1 ? "4s" : "1h"));
    struct process *second = ctl_start("runner");
    struct tether *next = tether_new();
    set_script("b", test_format("%sarrive; linger", next->prelude), ARGS("--lock", "l"));
    if (_i == 2)
        ctl("cancel", "a");
    await_timer(client, "b", "{'job':{'held_by':'key'}}");
    process_signal(first, _i == 1 ? SIGSTOP : SIGKILL);
    await_timer(client, "b", "{'job':{'held_by':'<absent>'}}");
    ck_assert(!tether_is_held(holder));
    process_signal(first, SIGKILL);
    tether_await_arrival(next);
    tether_release(next);
    stop_runner(second);
}
