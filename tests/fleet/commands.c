/* timerctl and its runner, on a real fleet. */
#include <signal.h>

#include "tests/fleet/hosts.h"

#define ON(host, ...) ARGS(timerctl_path, "--socket", (host)->socket, __VA_ARGS__)

static const char *succeed(const char *const *argv, const struct process_options *options)
{
    const struct process *process = process_run(argv, options);
    if (process->status != 0)
        test_fail("timerctl %s exited with %d:\n%s", argv[3], process->status, process->err);
    return process->out;
}

TEST(a_runner_joins_only_when_it_is_shared)
{
    const struct process *runner = process_run(ON(host_start(NULL), "runner"), NULL);
    ck_assert_int_ne(runner->status, 0);
    expect_within(runner->err, "--shared");
}

TEST(a_run_outlasts_the_active_host_and_is_recorded_by_the_next)
{
    struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    const struct process_options here = {.folder = test_folder()};
    struct process *runner = process_start(ON(standby, "runner", "--shared"), NULL);
    succeed(ON(standby, "set", "a", "0", "--shell",
               "echo begun; until [ -e go ]; do sleep 0.02; done; echo >>runs"),
            &here);
    process_await(runner, "begun");
    daemon_kill(active);
    struct client *client = client_connect(standby);
    expect_within(succeed(ON(standby, "status"), NULL), "epoch 2");

    write_file(test_format("%s/go", here.folder), "");
    WAIT_UNTIL(json_object_get(call(client, "timer.get", "{'name':'a'}"), "last_run"));
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'last_run':{'ok':true}}");
    ck_assert_str_eq(read_file(test_format("%s/runs", here.folder), NULL), "\n");
}

/* The second run can take the lock only if the first has ended. */
TEST(runs_on_two_hosts_do_not_overlap)
{
    const struct daemon *active = host_start(NULL);
    struct daemon *standby = host_start(NULL);
    struct process *first = process_start(ON(standby, "runner", "--shared"), NULL);
    succeed(ON(active, "set", "a", "0", "--lease", "2s", "--attempts", "9", "--backoff", "0",
               "--shell", "flock -n lock sh -c 'echo alone; exec sleep 600' || echo overlap"),
            &(struct process_options){.folder = test_folder()});
    process_await(first, "alone");
    process_signal(standby->process, SIGSTOP);
    struct process *second =
        process_start(ON(active, "runner", "--shared", "--stop-grace", "0"), NULL);
    process_await(second, "alone");
    process_signal(second, SIGTERM);
    process_wait(second);
    daemon_kill(standby);
}

TEST(a_namespace_moves_in_and_no_date_moves)
{
    const struct process_options tokyo = {
        .env = ARGS("TZ=Asia/Tokyo", "TIMERD_LOCALTIME=/usr/share/zoneinfo/Asia/Tokyo")};
    struct daemon *source = daemon_new();
    source->env = tokyo.env;
    daemon_launch(source);
    const struct daemon *host = host_start(NULL);
    succeed(ON(source, "set", "moved", "--cron", "0 3 29 2 *", "--", "true"), &tokyo);
    succeed(ON(host, "set", "made", "--cron", "0 3 29 2 *"), &tokyo);
    succeed(ON(host, "import", "--allow-commands", "-"),
            &(struct process_options){.env = tokyo.env,
                                      .input = succeed(ON(source, "export", "--full"), &tokyo)});

    const long long due =
        (long long)number_at(call(client_connect(source), "timer.get", "{'name':'moved'}"), "due");
    struct client *client = client_connect(host);
    expect_json(call(client, "timer.get", "{'name':'moved'}"), "{'due':%lld,'tz':'Asia/Tokyo'}",
                due);
    expect_json(call(client, "timer.get", "{'name':'made'}"), "{'due':%lld,'tz':'Asia/Tokyo'}",
                due);
}
