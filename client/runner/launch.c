/* All of this runs in the new process, between the fork and the exec. So it may block without
 * holding up the runner, it frees nothing, and a complaint becomes the run's output. */
#include "client/runner/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/common/describe.h"
#include "client/common/output.h"
#include "client/runner/cgroup.h"

static const char *bare(struct text value)
{
    struct buffer string = {0};
    add_bare(&string, value);
    return string_of(&string);
}

/* A variable cannot hold a NUL, so a string that has one stays JSON rather than being cut short. */
static void set_variable(const char *name, struct text value)
{
    struct buffer string = {0};
    add_bare(&string, value);
    const bool has_nul = strlen(string_of(&string)) < string.length;
    setenv(name, has_nul ? allocated(strndup(value.bytes, value.length)) : string.bytes, 1);
}

static const char *const *words_of(const struct child_plan *plan)
{
    if (plan->argv)
        return (const char *const *)plan->argv;
    const struct text list = plan->command.values[COMMAND_KEY_ARGV];
    const char **words = allocated(calloc(list.length + 4, sizeof *words));
    const char **next = words;
    if (plan->is_alert) {
        *next++ = COMMAND_SHELL_PATH;
        *next++ = "-c";
        *next++ = bare(plan->command.values[COMMAND_KEY_ON_FAILURE]);
    }
    struct text word;
    for (struct scanner items = items_of(list); items_next(&items, &word);)
        *next++ = bare(word);
    return words;
}

static struct phrase describe_failure(struct text run)
{
    if (field_is(run, "failure", "worker_lost"))
        return phrase_of("worker lost");
    if (field_is(run, "failure", "lease_expired"))
        return phrase_of("lease expired");
    const struct phrase exit = describe_exit(scan_find(run, "result"));
    return exit.text[0] ? exit : phrase_of("failed");
}

static void set_environment(const struct child_plan *plan)
{
    static const char *const variables[][2] = {
        {"TIMERD_NAME", "name"},   {"TIMERD_ID", "id"},   {"TIMERD_SEQ", "seq"},
        {"TIMERD_COUNT", "count"}, {"TIMERD_DUE", "due"}, {"TIMERD_ATTEMPT", "attempt"},
    };
    const struct text given = plan->command.values[COMMAND_KEY_ENV];
    struct scanner members = scanner_of(scan_type_of(given) == SCAN_OBJECT ? given : TEXT("{}"));
    scan_open(&members, '{');
    for (struct text key; scan_member(&members, &key);)
        set_variable(bare(key), scan_value(&members));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (field_exists(plan->event, variables[i][1]))
            set_variable(variables[i][0], scan_find(plan->event, variables[i][1]));
        else
            unsetenv(variables[i][0]);
    }
    set_variable("TIMERD_PAYLOAD", plan->payload);
    if (plan->is_alert)
        setenv("TIMERD_FAILURE", describe_failure(scan_find(plan->event, "run")).text, 1);
    unsetenv(CGROUP_VARIABLE);
}

/* Looked for at each run, because a runner outlasts logins. */
static void find_desktop(void)
{
    const char *given = getenv("XDG_RUNTIME_DIR");
    const struct phrase folder =
        given ? phrase_of("%s", given) : phrase_of("/run/user/%u", (unsigned)geteuid());
    const struct phrase bus = phrase_of("%s/bus", folder.text);
    struct stat status;
    if (stat(bus.text, &status) != 0 || !S_ISSOCK(status.st_mode) || status.st_uid != geteuid())
        return;
    setenv("XDG_RUNTIME_DIR", folder.text, 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", phrase_of("unix:path=%s", bus.text).text, 0);
}

/* A file in memory, so that nobody has to feed a command that does not read. */
static bool open_input(struct text input)
{
    close(STDIN_FILENO);
    if (!input.bytes)
        return open("/dev/null", O_RDONLY) == STDIN_FILENO;
    struct buffer bytes = {0};
    add_bare(&bytes, input);
    return memfd_create("stdin", 0) == STDIN_FILENO &&
           pwrite(STDIN_FILENO, string_of(&bytes), bytes.length, 0) == (ssize_t)bytes.length;
}

_Noreturn void launch_give_up(const struct child_plan *plan, const char *action, const char *object,
                              int status)
{
    const int cause = errno;
    if (plan->outputs)
        dup2(plan->outputs[1], STDERR_FILENO);
    complain("cannot %s '%s': %s", action, object, strerror(cause));
    _exit(status);
}

_Noreturn void launch_command(const struct child_plan *plan, pid_t keeper)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    cgroup_enter(keeper);
    const char *const *argv = words_of(plan);
    const struct text folder = plan->command.values[COMMAND_KEY_CWD];
    if (plan->outputs &&
        (dup2(plan->outputs[0], STDOUT_FILENO) < 0 || dup2(plan->outputs[1], STDERR_FILENO) < 0))
        launch_give_up(plan, "pass on the output of", argv[0], EXIT_CANNOT_RUN);
    if (!open_input(plan->command.values[COMMAND_KEY_STDIN]))
        launch_give_up(plan, "open the input of", argv[0], EXIT_CANNOT_RUN);
    /* A failure must be reported even if its cause is that the folder has gone. */
    if (folder.bytes && (chdir(bare(folder)) != 0 || setenv("PWD", bare(folder), 1) != 0) &&
        !plan->is_alert)
        launch_give_up(plan, "enter the folder", bare(folder), EXIT_CANNOT_RUN);
    if (!plan->argv)
        find_desktop();
    set_environment(plan);

    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(argv[0], (char *const *)argv);
    launch_give_up(plan, "run", argv[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
