/* The runner under load, and in a namespace that is full. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/integration/runner/helpers.h"

static void run_many(struct client *client, int count, const char *argv)
{
    call(client, "group.pause", "{'group':'many'}");
    for (int i = 0; i < count; i++)
        call(client, "timer.set",
             "{'name':'many/%d','after':0,'queue':'run','attempts':1,'lifetime':'memory',"
             "'payload':{'argv':%s}}",
             i, argv);
    call(client, "group.resume", "{'group':'many'}");
    WAIT_UNTIL(json_array_size(json_at(call(client, "timer.list", "{'state':'waiting','limit':1}"),
                                       "timers")) == 0);
    expect_json(call(client, "timer.list", "{'match':'many/*','limit':1}"), "{'timers':[]}");
}

static void allow_1024_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024});
}

static void allow_128_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128});
}

TEST_EACH(processes_left_in_the_background_do_not_use_up_the_descriptors, 2)
{
    struct client *client = serve(NULL);
    const struct process_options options = {.prepare = _i ? allow_128_descriptors
                                                          : allow_1024_descriptors};
    struct process *runner = start_runner(client, &options, ARGS("runner", "--jobs", "8"));
    struct tether *tether = tether_new();
    const int count = _i ? 150 : 600;
    run_many(client, count, test_format("['sh','-c','%s (linger; echo late) &']", tether->prelude));
    tether_release(tether);
    WAIT_UNTIL(count_of(read_file(runner->out_path, NULL), ": late\n") == (size_t)count);
    stop_runner(runner);
}

static void discard_output(void)
{
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

TEST(memory_stays_under_20_mb_through_many_runs_and_much_output)
{
    if (SANITIZED)
        test_skip("a sanitizer has memory of its own");
    struct client *client = serve(NULL);
    struct process *runner =
        start_runner(client, &(struct process_options){.prepare = discard_output}, NULL);
    run_many(client, 1000, "['true']");
    set_script("a", "head -c 40000000 /dev/zero | tr '\\0' x", NULL);
    await_run(client, "a", "{'ok':true}");
    const char *peak =
        process_run(ARGS("sed", "-n", "s/^VmHWM://p", test_format("/proc/%d/status", runner->pid)),
                    NULL)
            ->out;
    ck_assert_int_gt(strtol(peak, NULL, 10), 0);
    ck_assert_int_lt(strtol(peak, NULL, 10), 20000);
    stop_runner(runner);
}

TEST_EACH(a_worker_attaches_to_a_full_namespace_and_drains_it, 2)
{
    const struct daemon *daemon = daemon_start(ARGS("--max-memory", "8M"));
    struct client *client = client_connect(daemon);
    int count = 0;
    for (int size = 60000; size > 0; size /= 4)
        while (json_object_get(try_call(client, "timer.set",
                                        "{'name':'%d','after':0,'queue':'run','lifetime':'memory',"
                                        "'payload':{'argv':['true'],'payload':'%*s'}}",
                                        count, size, ""),
                               "result"))
            count++;
    ck_assert_int_gt(count, 50);
    struct process *worker =
        _i ? ctl_start("--socket", daemon->socket, "runner")
           : ctl_start("--socket", daemon->socket, "work", "run", "--", "true");
    WAIT_UNTIL(json_array_size(json_at(call(client, "timer.list", "{'limit':1}"), "timers")) == 0);
    stop_runner(worker);
}
