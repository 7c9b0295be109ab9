/* A command's input, and its on_failure. */
#include <signal.h>

#include "tests/integration/runner/helpers.h"

#define ALERT "echo \"alert $TIMERD_NAME/$TIMERD_FAILURE/$WHO/$(cat)/\""

TEST(a_command_reads_its_input_and_need_not)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    set_script("a", "cat", ARGS("--stdin", "one\n$two"));
    await_run(client, "a", "{'result':{'output':'one\\n$two'}}");
    call(client, "timer.set",
         "{'name':'b','after':0,'queue':'run','retain':60,'payload':{'argv':['true'],'stdin':1},"
         "'attempts':1}");
    expect_text(string_at(await_run(client, "b", "{'result':{'exit':126}}"), "result.output"),
                "stdin must be a string");
    set_script("c", "true", ARGS("--stdin", test_format("%30000s", "")));
    await_run(client, "c", "{'ok':true}");
    stop_runner(runner);
}

TEST(the_alert_runs_once_when_the_job_is_given_up)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    set_script("$(a)", "echo try $TIMERD_ATTEMPT; exit 3",
               ARGS("--on-failure", ALERT, "--env", "WHO=me", "--attempts", "2", "--backoff", "0"));
    process_await(runner, "the on-failure command succeeded");
    ck_assert_str_eq(stop_runner(runner)->out,
                     "$(a): try 1\n$(a): try 2\n$(a): alert $(a)/exit 3/me/try 2/\n");
}

TEST(the_next_runner_tells_of_one_that_was_lost)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    start_tethered("a", tether_new(), "arrive; linger", ARGS("--on-failure", ALERT));
    process_signal(runner, SIGKILL);
    await_run(client, "a", "{'failure':'worker_lost'}");
    runner = ctl_start("runner");
    process_await(runner, "alert a/worker lost///");
    stop_runner(runner);
}

TEST(the_alert_runs_even_if_the_folder_has_gone)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    call(client, "timer.set",
         "{'name':'a','after':0,'queue':'run','attempts':1,'failure_queue':'run-failures',"
         "'payload':{'argv':['true'],'cwd':'/nonexistent','on_failure':'sed s/^/alert:/'}}");
    process_await(runner, "alert:timerctl: cannot enter the folder '/nonexistent'");
    stop_runner(runner);
}

TEST(commands_that_take_every_place_do_not_hold_an_alert_up)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, ARGS("runner", "--jobs", "1"));
    struct tether *first = tether_new();
    struct tether *second = tether_new();
    start_tethered("a", first, "arrive; linger; false", ARGS("--on-failure", ALERT));
    set_script("b", test_format("%sarrive; linger", second->prelude), NULL);
    tether_release(first);
    tether_await_arrival(second);
    process_await(runner, "alert a/exit 1");
    tether_release(second);
    stop_runner(runner);
}

TEST(a_report_with_nothing_to_run_fails_at_once)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    call(client, "timer.set", "{'name':'r','after':0,'queue':'run-failures','payload':[1]}");
    expect_text(string_at(await_timer(client, "r", "{'state':'failed','failures':1}"),
                          "last_run.result.output"),
                "no on_failure");
    stop_runner(runner);
}

TEST(each_kind_of_report_runs_its_own_command)
{
    static const char *const cases[][3] = {
        {"failed", "'on_recovery':'echo well'", NULL},
        {"overdue", "'on_failure':'echo ill $V','on_recovery':'echo well'", "ill"},
        {"recovered", "'on_failure':'echo ill','on_recovery':'echo well $V'", "well"},
        {"recovered", "'on_failure':'echo ill $V','key_of_a_later_release':1", "ill"},
    };
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = test_format("r%zu", i);
        call(client, "timer.set",
             "{'name':'%s','after':0,'queue':'run-failures','retain':3600,'payload':{'name':'a',"
             "'kind':'%s','failures':3,'run':{'host':'db1'},'payload':{'env':{'V':'v'},%s}}}",
             name, cases[i][0], cases[i][1]);
        await_run(client, name,
                  test_format("{'ok':true,'result':{'output':'%s'}}",
                              cases[i][2] ? test_format("%s v\\n", cases[i][2]) : "<absent>"));
    }
    call(client, "timer.set",
         "{'name':'r','after':0,'queue':'run-failures','payload':{'name':'a','kind':'overdue',"
         "'failures':3,'run':{'host':'db1'},'payload':{'on_failure':"
         "'echo $TIMERD_KIND $TIMERD_FAILURE $TIMERD_FAILURES $TIMERD_HOST'}}}");
    process_await(runner, "a: overdue overdue 3 db1\n");
    stop_runner(runner);
}
