/* Where commands' output goes, and that no reader can stall the runner. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/integration/runner/helpers.h"

static int log_pipe[2];

static void log_to_pipe(void)
{
    dup2(log_pipe[1], STDOUT_FILENO);
    dup2(log_pipe[1], STDERR_FILENO);
}

static struct process *start_piped_runner(struct client *client)
{
    ck_assert_int_eq(pipe2(log_pipe, O_CLOEXEC), 0);
    return start_runner(client, &(struct process_options){.prepare = log_to_pipe}, NULL);
}

static bool log_has(struct buffer *log, const char *text)
{
    char bytes[65536];
    for (ssize_t size; (size = read(log_pipe[0], bytes, sizeof bytes)) > 0;)
        buffer_add(log, (struct text){bytes, (size_t)size});
    return strstr(buffer_string(log), text);
}

TEST(commands_and_limits_go_on_while_nobody_reads_the_log)
{
    struct client *client = serve(NULL);
    struct process *runner = start_piped_runner(client);
    set_script("chatty", "seq 400000", NULL);
    const json_t *run = await_run(client, "chatty", "{'ok':true}");
    expect_text(string_at(run, "result.output"), "\n400000\n");
    ck_assert_int_gt(integer_at(run, "result.unlogged"), 0);
    set_script("failing", "false", NULL);
    set_script("slow", "exec sleep 100", ARGS("--kill-after", "50ms"));
    await_run(client, "failing", "{'failure':'retry','result':{'exit':1}}");
    await_run(client, "slow", "{'result':{'timed_out':true}}");

    struct buffer log = {0};
    ck_assert_int_eq(fcntl(log_pipe[0], F_SETFL, O_NONBLOCK), 0);
    WAIT_UNTIL(log_has(&log, "slow: the command failed"));
    expect_text(buffer_string(&log), "of output were dropped");
    buffer_free(&log);
    stop_runner(runner);
}

TEST(the_runner_goes_on_when_the_reader_of_its_log_has_gone)
{
    struct client *client = serve(NULL);
    struct process *runner = start_piped_runner(client);
    close(log_pipe[0]);
    for (const char *const *name = ARGS("a", "b", "c"); *name; name++) {
        set_script(*name, "seq 20000; echo end; exit 3", NULL);
        expect_text(string_at(await_run(client, *name, "{'result':{'exit':3}}"), "result.output"),
                    "end\n");
    }
    ck_assert(!process_ended(runner));
    stop_runner(runner);
}

TEST(each_line_is_whole_and_named_and_stays_text)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *tether = tether_new();
    start_tethered("a", tether, "printf AAA; arrive; linger; echo aaa; printf unended", NULL);
    await_timer(client, "a", "{'job':{'progress':{'output':'AAA'}}}");
    set_script("b", "echo BBB; echo '<0>x'; printf '\\033[2J\\tc\\r\\n'", NULL);
    await_run(client, "b", "{'ok':true}");
    tether_release(tether);
    await_run(client, "a", "{'ok':true}");
    ck_assert_str_eq(stop_runner(runner)->out,
                     "b: BBB\nb: <0>x\nb: \\u001b[2J\tc\na: AAAaaa\na: unended\n");
    expect_text(runner->err, "timerctl: a: the command started\n");
    expect_text(runner->err, "timerctl: a: the command succeeded after ");
}

TEST(output_and_errors_stay_in_order)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    set_script("a", "echo 1; echo 2 >&2; echo 3; echo 4 >&2", NULL);
    await_run(client, "a", "{'result':{'output':'1\\n2\\n3\\n4\\n'}}");
    ck_assert_str_eq(stop_runner(runner)->out, "a: 1\na: 2\na: 3\na: 4\n");
}

TEST(work_passes_both_streams_through_untouched)
{
    struct client *client = serve(NULL);
    call(client, "timer.set", "{'name':'a','after':0,'queue':'q','retain':'1h'}");
    struct process *worker =
        ctl_start("work", "q", "--", "sh", "-c", "printf '\\033[1m\\377out'; printf err >&2");
    await_run(client, "a", "{'ok':true}");
    ck_assert_str_eq(stop_runner(worker)->out, "\033[1m\377out");
    ck_assert_str_eq(worker->err, "err");
}

TEST(progress_says_where_a_command_runs_and_what_it_has_printed)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    struct tether *tether = tether_new();
    /* The character's second byte is yet to come. */
    start_tethered("a", tether, "printf \"$$ caf\\303\"; arrive; linger; printf '\\251'", NULL);
    const json_t *progress;
    WAIT_UNTIL(*string_at(
        progress = json_at(await_timer(client, "a", "{'job':{'progress':{}}}"), "job.progress"),
        "output"));
    char host[256];
    ck_assert_int_eq(gethostname(host, sizeof host), 0);
    const long long pid = integer_at(progress, "pid");
    expect_json((json_t *)progress, "{'host':'%s','offset':0,'output':'%lld caf'}", host, pid);
    tether_release(tether);
    await_run(client, "a", test_format("{'result':{'output':'%lld caf\303\251'}}", pid));
    stop_runner(runner);
}

TEST(progress_and_the_result_together_carry_a_burst_whole)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    ctl("set", "a", "1h", "--", "seq", "30000");
    ck_assert(strcmp(ctl("run", "a"), process_run(ARGS("seq", "30000"), NULL)->out) == 0);
    stop_runner(runner);
}

TEST(a_run_keeps_the_start_of_its_output_too)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const char *all = process_run(ARGS("seq", "5000"), NULL)->out;
    expect_json(run_payload(client, "{'argv':['seq','100']}"),
                "{'result':{'output_head':'<absent>'}}");
    ck_assert_str_eq(
        string_at(run_payload(client, "{'argv':['seq','5000']}"), "result.output_head"),
        test_format("%.1024s", all));
    const json_t *run = run_payload(client, "{'argv':['seq','1100']}");
    ck_assert_str_eq(
        test_format("%s%s", string_at(run, "result.output_head"), string_at(run, "result.output")),
        process_run(ARGS("seq", "1100"), NULL)->out);
    /* Byte 1,024 is in the middle of a character. */
    set_script("a", "yes \342\202\254 | tr -d '\\n' | head -c 9000", NULL);
    ck_assert_uint_eq(
        strlen(string_at(await_run(client, "a", "{'ok':true}"), "result.output_head")), 1023);
    stop_runner(runner);
}

TEST(a_line_is_broken_at_48_kib_between_characters)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    set_script("a", "printf x; yes \342\202\254 | tr -d '\\n' | head -c 60000", NULL);
    await_run(client, "a", "{'ok':true}");
    const char *log = stop_runner(runner)->out;
    ck_assert_uint_eq(strcspn(log, "\n"), strlen("a: ") + (size_t)48 * 1024 - 2);
    ck_assert_uint_eq(count_of(log, "\342\202\254"), 20000);
}
