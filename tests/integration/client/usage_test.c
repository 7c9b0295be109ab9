/* timerctl's command line, and how it finds and loses the daemon. */
#include <sys/stat.h>

#include "tests/integration/client/helpers.h"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

TEST(wrong_usage_is_explained_before_any_daemon_is_needed)
{
    const struct {
        const char *const *arguments;
        const char *says;
    } cases[] = {
        {ARGS("--json"), "a command is needed"},
        {ARGS("lsit"), "did you mean 'list'"},
        {ARGS("rm", "tea"), "did you mean 'cancel'"},
        {ARGS("gruop", "list"), "did you mean 'group'"},
        {ARGS("clock", "tik", "game", "1"), "did you mean 'clock tick'"},
        {ARGS("group"), "pause, resume, delete, list"},
        {ARGS("set", "tea", "--evry", "1m"), "did you mean '--every'"},
        {ARGS("--sockt", "x", "list"), "did you mean '--socket'"},
        {ARGS("list", "-json"), "did you mean '--json'"},
        {ARGS("list", "--state=pasued"), "did you mean 'paused'"},
        {ARGS("get", "tea", "--format", "{remaning}"), "did you mean {remaining}"},
        {ARGS("list", "--every", "1m"), "list has no option '--every'"},
        {ARGS("get"), "Usage: timerctl get NAME"},
        {ARGS("set", "tea"), "say when it fires"},
        {ARGS("set", "tea", "1m", "./job"), "put '--' before a command"},
        {ARGS("set", "tea", "1m", "--"), "a command must follow"},
        {ARGS("set", "tea", "1m", "--paused=no"), "takes no value"},
        {ARGS("set", "tea", "--every"), "needs a value"},
        {ARGS("set", "tea", "1m", "--times", "many"), "whole number"},
        {ARGS("set", "tea", "1m", "--payload-json", "hi"), "not JSON"},
        {ARGS("set", "tea", "1m", "--env", "A=b"), "is for a command"},
        {ARGS("set", "tea", "1m", "--env", "A", "--", "true"), "KEY=VALUE"},
        {ARGS("cancel", "a*", "--id", "3"), "one name"},
        {ARGS("wait", "tea", "--timeout", "5:00"), "--timeout"},
        {ARGS("work", "q"), "needs a command"},
        {ARGS("runner", "--jobs", "0"), "at least 1"},
        {ARGS("call", "timer.get", "{name}"), "not JSON"},
        {ARGS("list", "--user", "--system"), "only one"},
        {ARGS("list", "--namespace", "wheel"), "group:NAME"},
        {ARGS("set", "tea", "3", "min"), "quote it: '3 min'"},
        {ARGS("set", "tea", "at", "5pm"), "type --at 5pm"},
        {ARGS("set", "tea", "tomorrow", "9am"), "type --at 'tomorrow 9am'"},
        {ARGS("preview", "0", "3", "*", "*", "*"), "Quote the expression"},
        {ARGS("cancel", "--all"), "the pattern '*'"},
        {ARGS("kill", "a*"), "one name"},
        {ARGS("stop", "x"), "did you mean 'kill'"},
        {ARGS("logs", "x"), "did you mean 'runs'"},
        {ARGS("status", "x"), "timerctl get NAME"},
        {ARGS("run", "x", "./job"), "timerctl set NAME DURATION -- COMMAND"},
        {ARGS("set", "x", "--every", "1h", "--every=1d"), "one timer for each"},
        {ARGS("set", "x", "1h", "--shell", "a", "--shell", "b"), "join the commands"},
        {ARGS("set", "x", "1h", "--user", "nobody"), "--namespace user:nobody"},
        {ARGS("--user", "nobody", "list"), "--namespace user:nobody"},
        {ARGS("list", "--user=nobody"), "--namespace user:nobody"},
        {ARGS("list", "--fleet", "a", "--system"), "only one"},
        {ARGS("list", "--fleet", "../a"), "--socket takes a path"},
        {ARGS("runs", "x", "-n", "0"), "at least 1"},
        {ARGS("check", "--max-age", "old"), "--max-age"},
        {ARGS("advance", "1h", "--to", "9am"), "not both"},
        {ARGS("advance", "9am"), "type --to '9am'"},
        {ARGS("status", "--prometheus", "--json"), "not both"},
        {ARGS("\033[2J"), "\\u001b[2J"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process *process = expect_exit(ctl_start_with(NULL, cases[i].arguments), 2);
        expect_text(process->err, cases[i].says);
        ck_assert_str_eq(process->out, "");
    }
}

static void expect_narrow(const char *help)
{
    for (const char *line = help; !starts_with(line, "Examples:"); line = strchr(line, '\n') + 1)
        ck_assert_msg(strcspn(line, "\n") <= 80 || line == help, "too wide: %.100s", line);
}

TEST(every_command_has_help_with_examples)
{
    ck_assert_str_eq(ctl("--version"), "timerctl " TIMERD_VERSION "\n");
    expect_text(ctl("help", "clock"), "clock tick");
    const char *overview = ctl("--help");
    expect_text(overview, "\n\nEvery day:\n  set ");
    expect_narrow(overview);
    size_t count = 0;
    for (const char *line = overview; !starts_with(line, "Options:");
         line = strchr(line, '\n') + 1) {
        if (strspn(line, " ") != 2)
            continue;
        const char *name = test_format("%.*s", (int)(strstr(line + 2, "  ") - line - 2), line + 2);
        const char *help =
            expect_exit(script_start(test_format("exec \"$0\" %s --help", name)), 0)->out;
        expect_text(help, test_format("Usage: timerctl %s", name));
        expect_text(help, "Examples:\n  ");
        expect_narrow(help);
        count++;
    }
    ck_assert_uint_ge(count, 40);
}

TEST(a_value_that_is_not_used_is_reported)
{
    struct client *client = serve(NULL);
    expect_text(
        expect_exit(ctl_start("set", "a", "1h", "--payload", "x", "--payload", "y"), 0)->err,
        "'x' is not used");
    expect_json(get_timer(client, "a"), "{'payload':'y'}");
    ck_assert_str_eq(expect_exit(ctl_start("get", "a", "--json", "--json"), 0)->err, "");
}

TEST(no_daemon_names_the_socket_and_the_remedy)
{
    const char *folder = test_folder();
    const char *path = test_format("%s/absent.sock", folder);
    expect_text(ctl_fails(5, "wait", "tea", "--socket", path),
                test_format("timerd --socket %s", path));
    const struct process_options options = {.env = ARGS(test_format("XDG_RUNTIME_DIR=%s", folder))};
    const char *said = expect_exit(ctl_start_with(&options, ARGS("--user", "runner")), 5)->err;
    expect_text(said, test_format("%s/timerd.sock", folder));
    expect_text(said, "systemctl --user start");
}

TEST(options_stand_anywhere)
{
    struct client *client = serve(NULL);
    ctl("--every", "1h", "set", "--priority", "-5", "a", "--if_exists=keep", "--payload", "--help");
    expect_json(get_timer(client, "a"), "{'every':3600,'priority':-5,'payload':'--help'}");
    ctl("set", "--name", "-x", "1h");
    ck_assert_str_eq(ctl("cancel", "--", "-x"), "Cancelled -x\n");
}

TEST(a_failed_save_and_a_lost_reply_have_their_own_status)
{
    const int listener = stand_in_listen();
    struct process *process = ctl_start("cancel", "a");
    struct client *peer = stand_in_accept(listener);
    send_line(peer, "{'id':%lld,'error':{'code':6,'message':'the disk is full'}}",
              expect_request(peer, "timer.cancel", "{'name':'a'}"));
    expect_text(expect_exit(process, 7)->err, "the disk is full");
    process = ctl_start("cancel", "a");
    stand_in_hang_up(stand_in_accept(listener));
    expect_text(expect_exit(process, 5)->err, "stand-in.sock");
}

TEST(output_that_cannot_be_written_is_a_failure)
{
    expect_text(expect_exit(script_start("\"$0\" --help >/dev/full"), 1)->err, "cannot write");
}

TEST(a_namespace_is_chosen_and_commands_stay_in_ones_own)
{
    require_root();
    struct daemon *daemon;
    struct client *own = serve(&daemon);
    ctl("--namespace", "group:4242", "set", "shared", "1h");
    ctl("--namespace", "user:root", "set", "mine", "1h", "--", "true");
    expect_json(call(own, "timer.list", "{}"), "{'timers':[{'name':'mine'}]}");
    expect_json(ctl_json("list", "--namespace=group:4242"), "{'name':'shared'}");
    expect_text(ctl_fails(1, "--namespace", "group:4242", "set", "a", "1h", "--", "true"),
                "your own namespace");
    expect_text(ctl_fails(1, "--namespace", "user:4242", "runner"), "your own namespace");

    ck_assert_int_eq(chmod(daemon->socket, 0666), 0);
    const struct process_options stranger = {.as = &(struct identity){.uid = 4243, .gid = 4243}};
    ck_assert_str_eq(
        expect_exit(ctl_start_with(&stranger, ARGS("list", "--namespace", "group:4242")), 1)->out,
        "");
}
