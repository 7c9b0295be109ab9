/* Tab completion: what timerctl offers, and what each real shell makes of it. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/recipes/terminal.h"

static void set_timer(struct client *client, const char *name)
{
    json_t *params = json_pack("{s:s,s:s,s:s}", "name", name, "after", "1h", "lifetime", "memory");
    const char *line = test_keep(json_dumps(params, 0));
    json_decref(params);
    send_bytes(
        client,
        text_of(test_format(
            "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"timer.set\",\"params\":%s}\n", line)));
    expect_json(next_reply(client), "{'result':{'outcome':'created'}}");
}

/* What is offered for the last word, as "KIND WORD WORD...". */
static const char *offers(const char *socket, const char *const *words)
{
    const char *argv[16] = {timerctl_path, "__complete", "--"};
    for (size_t i = 0; words[i]; i++)
        argv[3 + i] = words[i];
    const struct process *process = process_run(
        argv, &(struct process_options){.env = ARGS(test_format("TIMERD_SOCKET=%s", socket))});
    ck_assert_int_eq(process->status, 0);
    const char *all = "";
    for (const char *line = process->out; *line; line = strchr(line, '\n') + 1)
        all = test_format("%s%s%.*s", all, *all ? " " : "", (int)strcspn(line, "\t\n"), line);
    return all;
}

#define expect_offers(socket, expected, ...)                                                       \
    ck_assert_str_eq(offers(socket, ARGS(__VA_ARGS__)), expected)

TEST(commands_flags_and_choices_need_no_daemon)
{
    const char *absent = daemon_new()->socket;
    expect_offers(absent, "words wait watch web work", "w");
    expect_offers(absent, "words group", "--json", "gr");
    expect_offers(absent, "words", "__");
    expect_offers(absent, "words scale", "help", "clock", "s");
    expect_offers(absent, "words --state --socket --system", "list", "--s");
    expect_offers(absent, "words ensure error", "set", "a", "--if-exists", "e");
    expect_offers(absent, "words --missed=skip", "set", "--missed=s");
    expect_offers(absent, "words Europe/Berlin", "preview", "--tz", "Europe/Ber");
    for (const char *const *command = ARGS("import", "apply", "convert"); *command; command++)
        expect_offers(absent, "files", *command, "");
    expect_offers(absent, "words kill-after", "edit", "a", "--unset", "ki");
    expect_offers(absent, "folders", "set", "--chdir", "");
    expect_offers(absent, "program 4", "work", "q", "--", "ls", "--s");
    expect_offers(absent, "words", "get", "");
    expect_offers(absent, "words run runs runner", "run");
    expect_offers(absent, "words --follow --fleet", "runs", "-n", "3", "--f");
}

TEST(names_come_from_the_daemon_on_the_line)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "clock.create", "{'name':'game'}");
    call(client, "timer.set", "{'name':'mail/1','after':'1h','queue':'outbox'}");
    set_timer(client, "-dash");
    const char *socket = daemon->socket;
    expect_offers(socket, "words mail/1", "get", "");
    for (const char *const *command = ARGS("edit", "run", "runs", "ps", "kill", "retry", "check");
         *command; command++)
        expect_offers(socket, "words mail/1", *command, "");
    expect_offers(socket, "words", "get", "mail/1", "");
    expect_offers(socket, "words mail/1", "cancel", "--id", "7", "other", "m");
    expect_offers(socket, "words -dash", "cancel", "--", "-");
    expect_offers(socket, "words mail", "group", "pause", "");
    expect_offers(socket, "words game", "clock", "tick", "g");
    expect_offers(socket, "words --clock=game", "set", "a", "--clock=g");
    expect_offers(socket, "words outbox", "work", "");
    expect_offers(socket, "words timer.shift", "call", "timer.sh");
    expect_offers(daemon_new()->socket, "words mail/1", "--socket", socket, "get", "m");
}

static const struct {
    const char *program;
    const char *bare_flag;
    const char *setup; /* with the folder of the scripts as $scripts */
} shells[] = {
    {"bash", "--norc", "source \"$scripts/timerctl.bash\""},
    {"zsh", "-f",
     "ln -s $scripts/timerctl.zsh _timerctl; fpath=(~ $fpath); "
     "autoload compinit; compinit -uD"},
    {"fish", "--no-config", "set fish_autosuggestion_enabled 0; source $scripts/timerctl.fish"},
};

static struct terminal *open_shell(const struct daemon *daemon, int shell)
{
    require_program(shells[shell].program);
    /* Without this folder, fish first reads every manual page on the machine. */
    process_run(ARGS("mkdir", "-p", ".local/share/fish/generated_completions"),
                &(struct process_options){.folder = daemon->folder});
    struct terminal *terminal = terminal_open(
        daemon, ARGS("env", test_format("scripts=%s/client/cli/completion", source_root),
                     shells[shell].program, shells[shell].bare_flag));
    await_shown(terminal, "[#$%>]$");
    terminal_type(terminal, test_format("%s; echo load''ed\n", shells[shell].setup));
    await_shown(terminal, "^loaded\n.*[#$%>]$");
    return terminal;
}

/* Each name, and the start of it as typed before Tab. */
static const char *const awkward[][2] = {
    {"green tea", "gr"},
    {"red tea", "red\\ "},
    {"white tea", "'white t"},
    {"a$(touch ran)", "a"},
    {"b`touch ran`;touch ran", "\"b"},
    {"cook's \"own\" \\ ~{a,b}?[x]&|<>#", "co"},
    {"don't", "'do"},
    {"e$HOME!! \"x\"", "\"e"},
    {"host:80=up@x", "host:80=u"},
    {"茶/緑 🍵", "茶"},
};

TEST_EACH(awkward_names_stay_text_in_each_shell, COUNT_OF(shells))
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        set_timer(client, awkward[i][0]);
    struct terminal *terminal = open_shell(daemon, _i);
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        terminal_type(terminal,
                      test_format("timerctl cancel %s\t >out; echo step%zu\n", awkward[i][1], i));
        await_shown(terminal, test_format("^step%zu\n.*[#$%%>]$", i));
        ck_assert_str_eq(read_file(test_format("%s/out", daemon->folder), NULL),
                         test_format("Cancelled %s\n", awkward[i][0]));
    }
    ck_assert_int_ne(access(test_format("%s/ran", daemon->folder), F_OK), 0);
}

static const char *const completed[][2] = {
    {"timerctl clo\tcre\t--man\t", "timerctl clock create --manual"},
    {"timerctl set a --missed=sk\t", "--missed=skip"},
    {"timerctl import saved\t", "import saved.jsonl"},
    {"timerctl --socket=saved\t", "--socket=saved.jsonl"},
    {"timerctl set a --chdir sav\t", "--chdir savings/"},
    {"timerctl work q -- timerct\t", "-- timerctl"},
    {"timerctl --socket ~/link get gr\t", "get green"},
};

TEST_EACH(commands_flags_and_paths_complete_in_each_shell, COUNT_OF(shells))
{
    struct daemon *daemon = daemon_start(NULL);
    const struct daemon *other = daemon_start(NULL);
    set_timer(client_connect(other), "green");
    ck_assert_int_eq(symlink(other->socket, test_format("%s/link", daemon->folder)), 0);
    ck_assert_int_eq(mkdir(test_format("%s/savings", daemon->folder), 0700), 0);
    write_file(test_format("%s/saved.jsonl", daemon->folder), "");
    struct terminal *terminal = open_shell(daemon, _i);
    for (size_t i = 0; i < COUNT_OF(completed); i++) {
        terminal_type(terminal, completed[i][0]);
        await_shown(terminal, completed[i][1]);
        terminal_press(terminal, "C-u");
    }
}
