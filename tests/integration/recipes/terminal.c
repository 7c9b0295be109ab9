#include "tests/integration/recipes/terminal.h"

#include <regex.h>
#include <stdlib.h>

const char *path_with_timerctl(void)
{
    const int folder_length = (int)(strrchr(timerctl_path, '/') - timerctl_path);
    return test_format("PATH=%.*s:%s", folder_length, timerctl_path, getenv("PATH"));
}

static const struct process *run_tmux(const struct terminal *terminal, const char *const *command,
                                      const char *const *more)
{
    const char *argv[32] = {"tmux", "-u", "-N", "-S", terminal->socket};
    size_t count = 5;
    for (; *command; command++)
        argv[count++] = *command;
    for (; more && *more; more++)
        argv[count++] = *more;
    return process_run(argv, &(struct process_options){.env = ARGS("TMUX", path_with_timerctl())});
}

const char *terminal_ask(const struct terminal *terminal, const char *const *command)
{
    const struct process *tmux = run_tmux(terminal, command, NULL);
    if (tmux->status != 0)
        test_fail("tmux %s: %s", command[0], tmux->err);
    return tmux->out;
}

static void close_terminal(void *terminal)
{
    run_tmux(terminal, ARGS("kill-server"), NULL);
}

struct terminal *terminal_open(const struct daemon *daemon, const char *const *argv)
{
    require_program("tmux");
    struct terminal *terminal = test_keep(calloc(1, sizeof *terminal));
    terminal->socket = test_format("%s/tmux", test_folder());
    process_start(ARGS("tmux", "-u", "-D", "-f", "/dev/null", "-S", terminal->socket),
                  &(struct process_options){
                      .env = ARGS(test_format("HOME=%s", daemon->folder),
                                  test_format("TIMERD_SOCKET=%s", daemon->socket), "LC_ALL=C.UTF-8",
                                  "TMUX", "NO_COLOR", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                  "XDG_CACHE_HOME", "LINES", "COLUMNS", "INPUTRC=/dev/null"),
                  });
    WAIT_UNTIL(run_tmux(terminal, ARGS("set", "-g", "status", "off"), NULL)->status == 0);
    test_defer(close_terminal, terminal);
    terminal_ask(terminal, ARGS("set", "-g", "default-terminal", "screen"));
    const struct process *tmux = run_tmux(
        terminal, ARGS("new-session", "-d", "-x", "80", "-y", "24", "-c", daemon->folder), argv);
    if (tmux->status != 0)
        test_fail("tmux new-session: %s", tmux->err);
    return terminal;
}

void terminal_type(const struct terminal *terminal, const char *text)
{
    terminal_ask(terminal, ARGS("send-keys", "-l", "--", text));
}

void terminal_press(const struct terminal *terminal, const char *key)
{
    terminal_ask(terminal, ARGS("send-keys", key));
}

void terminal_await(struct terminal *terminal, const char *expression, bool present)
{
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        test_fail("bad expression: %s", expression);
    for (const nanos since = monotonic_now();;) {
        terminal->screen = terminal_ask(terminal, ARGS("capture-pane", "-p"));
        if ((regexec(&compiled, terminal->screen, 0, NULL, 0) == 0) == present)
            break;
        wait_a_moment(since, test_format("/%s/ %s\n%s", expression, present ? "on" : "to leave",
                                         terminal->screen));
    }
    regfree(&compiled);
}
