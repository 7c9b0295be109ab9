/* Files of variables: their form, and that a value reaches the command and nothing else. */
#include <sys/stat.h>

#include "tests/integration/runner/helpers.h"

static json_t *run_with(struct client *client, const char *path)
{
    return run_payload(client, test_format("{'exec':['printenv','A'],'env_file':['%s']}", path));
}

TEST(values_are_read_as_systemd_reads_them_and_as_editors_save_them)
{
    static const char *const cases[][2] = {
        {"A=1", "1"},
        {"# A=0\n; A=0\n\n  A = one two \t\nB=2\n", "one two"},
        {"A=0\nA=\n", ""},
        {"A=a=b#c # d $B `e` \"f\"", "a=b#c # d $B `e` \"f\""},
        {"A='a \\n \"b\"\nc' \n", "a \\n \"b\"\nc"},
        {"A=\"a \\\" \\$ \\\\ \\` \\n b\\\nc\"", "a \" $ \\ ` \\n bc"},
        {"A='a' \"b\" c 'd'", "abc 'd'"},
        {"A=a\\\n  b\\ \\x\\ \n", "a  b x "},
        {"A=\" a \"\nB=1", " a "},
        {"# it's a comment \\\nA=1", "1"},
        {"\xef\xbb\xbf"
         "A=a\\\r\nb\r\nB=2\r\n",
         "ab"},
        {"B=2\rA=caf\303\251\r", "caf\303\251"},
        {"export=0\nexport A='1'\n", "1"},
    };
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const char *path = test_format("%s/vars", test_folder());
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(path, cases[i][0]);
        ck_assert_str_eq(string_at(run_with(client, path), "result.output"),
                         test_format("%s\n", cases[i][1]));
    }
    stop_runner(runner);
}

TEST(a_bad_file_fails_the_run_with_its_name_and_line_and_none_of_its_text)
{
    static const char *const cases[][2] = {
        {"A=1\nhunter2\n", "line 2: it is not KEY=VALUE"},
        {"A='1\r\n2'\r\n\r\nhunter2 x=1\r\n", "line 4: it is not KEY=VALUE"},
        {"2hunter2=1", "line 1: it is not KEY=VALUE"},
        {"A: hunter2", "line 1: it is not KEY=VALUE"},
        {"#\nA=\"hunter2\nB=2\n", "line 2: a quote is not closed"},
        {"A=\"hunter2\\", "line 1: a quote is not closed"},
    };
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, NULL);
    const char *folder = test_folder();
    const char *path = test_format("%s/vars", folder);
    expect_text(string_at(run_with(client, path), "result.output"),
                test_format("'%s': No such file", path));
    expect_text(string_at(run_with(client, folder), "result.output"), "Is a directory");
    expect_text(string_at(run_with(client, "/dev/zero"), "result.output"), "NUL byte");
    write_file(path, test_format("A=%2000000s", ""));
    expect_text(string_at(run_with(client, path), "result.output"), "larger than 1 MiB");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(path, cases[i][0]);
        const json_t *run =
            expect_json(run_with(client, path), "{'ok':false,'result':{'exit':126}}");
        expect_text(string_at(run, "result.output"), test_format("'%s': %s", path, cases[i][1]));
    }
    ck_assert_ptr_null(strstr(stop_runner(runner)->out, "hunter2"));
}

TEST(a_file_that_never_opens_holds_up_only_its_own_run)
{
    struct client *client = serve(NULL);
    struct process *runner = start_runner(client, NULL, ARGS("runner", "--stop-grace", "0"));
    const char *path = test_format("%s/fifo", test_folder());
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    call(client, "timer.set",
         "{'name':'a','after':0,'queue':'run','payload':{'exec':['true'],'env_file':['%s']}}",
         path);
    await_timer(client, "a", "{'job':{'progress':{'pid':'<any>'}}}");
    expect_json(run_payload(client, "{'argv':['true']}"), "{'ok':true}");
    stop_runner(runner);
    await_run(client, "a", "{'result':{'reason':'runner_stopped'}}");
}

TEST(a_value_reaches_the_command_and_nothing_else)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_runner(client, NULL, NULL);
    const char *folder = test_folder();
    write_file(test_format("%s/first", folder), "A=overridden\nTIMERD_NAME=other\n");
    write_file(test_format("%s/second", folder), "A=hunter2\n");
    call(client, "timer.set",
         "{'name':'a','after':0,'queue':'run','attempts':1,'history':5,'failure_queue':'run-"
         "failures',"
         "'payload':{'script':'echo $A $TIMERD_NAME >seen; cat /proc/{$$,$PPID}/cmdline; false',"
         "'cwd':'%s','env':{'A':'given'},'env_file':['first','second'],'on_failure':'env; cat'}}",
         folder);
    process_await(runner, "the on-failure command succeeded");
    ck_assert_str_eq(read_file(test_format("%s/seen", folder), NULL), "hunter2 a\n");
    const char *const *views =
        ARGS(ctl("export", "--full"), ctl("get", "a", "--json"), stop_runner(runner)->out);
    expect_text(runner->out, "a: A=given\n");
    daemon_stop(daemon);
    for (; *views; views++)
        ck_assert_ptr_null(strstr(*views, "hunter2"));
    ck_assert_ptr_null(strstr(test_format("%s%s", runner->err, daemon_log(daemon)), "hunter2"));
    expect_exit(process_start(ARGS("grep", "-r", "given", daemon->state_dir), NULL), 0);
    expect_exit(process_start(ARGS("grep", "-r", "hunter2", daemon->state_dir), NULL), 1);
}
