/* The keys of a command's payload, as the runner obeys them. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/command_payload.h"
#include "tests/integration/runner/helpers.h"

static struct client *client;
static struct process *runner;

static void start(const struct process_options *options)
{
    client = serve(NULL);
    runner = start_runner(client, options, NULL);
}

static void expect_no_start(const char *payload, const char *why)
{
    const json_t *run =
        expect_json(run_payload(client, payload), "{'ok':false,'result':{'exit':126}}");
    expect_text(string_at(run, "result.output"), why);
}

static const char *rewritten(const char *json, enum command_key_id id, const char *const *typed)
{
    struct command_payload payload = command_payload_read(text_of(json));
    struct buffer value = {0};
    struct buffer out = {0};
    struct fault fault;
    for (; typed && *typed; typed++)
        if (!command_payload_parse_flag(id, text_of(*typed), &value, &fault))
            return buffer_free(&value), test_format("%s", fault.message);
    payload.values[id] = (struct text){value.bytes, value.length};
    command_payload_write(&payload, &out);
    buffer_free(&value);
    return test_keep((void *)buffer_string(&out));
}

TEST(a_payload_with_a_new_key_has_no_argv_for_an_older_runner_and_keeps_unknown_keys)
{
    const char *plain = "{\"argv\":[\"x\"],\"later\":[1]}";
    const char *guarded = "{\"exec\":[\"x\"],\"ok_exit\":[1,23,24,25],\"later\":[1]}";
    ck_assert_str_eq(rewritten(plain, COMMAND_KEY_OK_EXIT, ARGS("1", "23, 24 25")), guarded);
    ck_assert_str_eq(rewritten(guarded, COMMAND_KEY_OK_EXIT, NULL), plain);

    const char *released = "argv cwd env kill_after stdin on_failure payload";
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        ck_assert_int_eq(command_keys[id].is_guarded, !strstr(released, command_keys[id].name));
}

TEST(a_flags_value_is_read_or_refused_with_what_would_do)
{
    ck_assert_str_eq(rewritten("{}", COMMAND_KEY_NICE, ARGS("-5")), "{\"nice\":-5}");
    ck_assert_str_eq(rewritten("{}", COMMAND_KEY_NICE, ARGS("+19")), "{\"nice\":19}");
    ck_assert_str_eq(rewritten("{}", COMMAND_KEY_MEMORY_MAX, ARGS("1.5G")),
                     "{\"memory_max\":1610612736}");
    expect_text(rewritten("{}", COMMAND_KEY_NICE, ARGS("20")), "from -20 to 19");
    expect_text(rewritten("{}", COMMAND_KEY_OK_EXIT, ARGS("1,,2")), "from 0 to 255");
    expect_text(rewritten("{}", COMMAND_KEY_MEMORY_MAX, ARGS("512")), "a number alone is bytes");
    expect_text(rewritten("{}", COMMAND_KEY_SCRIPT, ARGS(" ")), "empty");
}

TEST(a_key_that_is_unknown_or_wrong_fails_the_run)
{
    start(NULL);
    expect_no_start("{'argv':['true'],'sandbox':true}",
                    "does not know the payload's key \"sandbox\"");
    expect_no_start("{'exec':['true'],'script':'true'}", "both");
    expect_no_start("{'exec':['true'],'ok_exit':[256]}", "ok_exit must be");
    expect_no_start("{'exec':['true'],'nice':'low'}", "nice must be");
    expect_no_start("{'exec':['true'],'env_file':'/x'}", "env_file must be a list");
    expect_no_start("{'script':'true\\u0000; false'}", "script must be");
    stop_runner(runner);
}

TEST(a_script_stops_at_a_failed_step_even_in_a_pipe)
{
    start(NULL);
    expect_json(run_payload(client, "{'script':'echo a\\n(exit 3) | cat\\necho b'}"),
                "{'ok':false,'result':{'exit':3,'output':'a\\n'}}");
    expect_json(run_payload(client, "{'script':'[[ a ]] && cat','stdin':'in'}"),
                "{'ok':true,'result':{'output':'in'}}");
    stop_runner(runner);
}

TEST(ok_exit_is_only_for_a_status_that_the_command_itself_gave)
{
    start(NULL);
    expect_json(run_payload(client, "{'script':'exit 24','ok_exit':[24,200]}"),
                "{'ok':true,'result':{'exit':24}}");
    expect_json(run_payload(client, "{'script':'exit 200','ok_exit':[24,200]}"), "{'ok':true}");
    expect_json(run_payload(client, "{'script':'true','ok_exit':[24]}"), "{'ok':true}");
    expect_json(run_payload(client, "{'script':'exit 23','ok_exit':[24]}"), "{'ok':false}");
    expect_json(run_payload(client, "{'script':'kill $$','ok_exit':[143,15]}"), "{'ok':false}");
    expect_json(run_payload(client, "{'exec':['/nonexistent'],'ok_exit':[127]}"), "{'ok':false}");
    expect_json(run_payload(client, "{'exec':['sleep','600'],'kill_after':0.05,'ok_exit':[143]}"),
                "{'ok':false}");
    stop_runner(runner);
}

TEST(a_condition_has_the_commands_surroundings_and_one_that_cannot_run_is_a_failure)
{
    start(NULL);
    expect_json(run_payload(client, "{'exec':['cat'],'stdin':'in','cwd':'/','env':{'A':'a'},"
                                    "'only_if':'cat; echo $A $PWD'}"),
                "{'ok':true,'result':{'output':'a /\\nin'}}");
    for (const char *const *bad = ARGS("/nonexistent", "/dev/null", "if then", "kill -9 $$"); *bad;
         bad++) {
        const json_t *run = run_payload(
            client,
            test_format("{'script':'echo RAN','ok_exit':[126,127,137],'only_if':'%s'}", *bad));
        expect_json((json_t *)run, "{'ok':false,'result':{'reason':'condition_failed'}}");
        ck_assert_ptr_null(strstr(string_at(run, "result.output"), "RAN"));
    }
    expect_json(
        run_payload(
            client,
            "{'exec':['true'],'only_if':'trap exit TERM; sleep 600 & wait','kill_after':0.05}"),
        "{'ok':false,'result':{'reason':'timed_out'}}");
    stop_runner(runner);
}

TEST(priorities_are_set_and_a_limit_that_cannot_be_fails_the_run)
{
    require_program("ionice");
    start(NULL);
    expect_json(run_payload(client, "{'script':'nice; ionice','nice':19,'io_idle':true}"),
                "{'ok':true,'result':{'output':'19\\nidle\\n'}}");
    expect_no_start("{'exec':['true'],'memory_max':'64M'}",
                    "cannot enforce memory-max: this runner has no cgroup");
    stop_runner(runner);
}

TEST(a_user_who_may_not_raise_a_priority_is_told_so)
{
    const struct identity user = {.uid = 4242, .gid = 4242};
    struct daemon *daemon;
    serve(&daemon);
    client = client_connect_as(daemon, user);
    runner = start_runner(client, &(struct process_options){.as = &user, .folder = "/"}, NULL);
    expect_no_start("{'exec':['true'],'nice':-20}", "cannot set nice to '-20'");
    stop_runner(runner);
}

TEST(a_tilde_is_the_runners_home)
{
    const char *home = test_keep(realpath(test_folder(), NULL));
    write_file(test_format("%s/vars", home), "A=1\n");
    start(&(struct process_options){.env = ARGS(test_format("HOME=%s", home))});
    expect_json(
        run_payload(client,
                    "{'script':'echo $A; pwd','cwd':'~','env':{'HOME':'/'},'env_file':['~/vars']}"),
        "{'result':{'output':'1\\n%s\\n'}}", home);
    stop_runner(runner);
}

static int terminal;

static void take_terminal(void)
{
    setpgid(0, getpgid(getppid()));
    if (setsid() < 0 || open(ptsname(terminal), O_RDWR) < 0 || open("/dev/tty", O_RDWR) < 0)
        _exit(99);
}

TEST(a_command_has_no_terminal_even_if_the_runner_has)
{
    terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert_int_eq(unlockpt(terminal), 0);
    start(&(struct process_options){.prepare = take_terminal});
    const json_t *run = run_payload(client, "{'script':'read -r _ </dev/tty'}");
    expect_text(string_at(run, "result.output"), "/dev/tty: No such device");
    stop_runner(runner);
}
