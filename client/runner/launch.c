#include "client/runner/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "client/runner/cgroup.h"

/* A variable cannot hold a NUL, so a string that has one stays JSON rather than being cut short. */
static void set_variable(const char *name, struct text value)
{
    struct buffer bare = {0};
    add_bare(&bare, value);
    if (strlen(string_of(&bare)) < bare.length) {
        bare.length = 0;
        buffer_add(&bare, value);
    }
    setenv(name, string_of(&bare), 1);
    buffer_free(&bare);
}

static void set_environment(const struct child_plan *plan)
{
    static const char *const variables[][2] = {
        {"TIMERD_NAME", "name"},   {"TIMERD_ID", "id"},   {"TIMERD_SEQ", "seq"},
        {"TIMERD_COUNT", "count"}, {"TIMERD_DUE", "due"}, {"TIMERD_ATTEMPT", "attempt"},
    };
    struct scanner members = scanner_of(plan->environment.bytes ? plan->environment : TEXT("{}"));
    struct buffer name = {0};
    const bool is_object = scan_open(&members, '{');
    for (struct text key; is_object && scan_member(&members, &key); name.length = 0) {
        add_bare(&name, key);
        set_variable(string_of(&name), scan_value(&members));
    }
    buffer_free(&name);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (field_exists(plan->event, variables[i][1]))
            set_variable(variables[i][0], scan_find(plan->event, variables[i][1]));
        else
            unsetenv(variables[i][0]);
    }
    set_variable("TIMERD_PAYLOAD", plan->payload);
    if (plan->failure)
        setenv("TIMERD_FAILURE", plan->failure, 1);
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
    struct buffer bare = {0};
    add_bare(&bare, input);
    const bool is_open =
        memfd_create("stdin", 0) == STDIN_FILENO &&
        pwrite(STDIN_FILENO, string_of(&bare), bare.length, 0) == (ssize_t)bare.length;
    buffer_free(&bare);
    return is_open;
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
    if (plan->outputs &&
        (dup2(plan->outputs[0], STDOUT_FILENO) < 0 || dup2(plan->outputs[1], STDERR_FILENO) < 0))
        launch_give_up(plan, "pass on the output of", plan->argv[0], EXIT_CANNOT_RUN);
    if (!open_input(plan->input))
        launch_give_up(plan, "open the input of", plan->argv[0], EXIT_CANNOT_RUN);
    /* A failure must be reported even if its cause is that the folder has gone. */
    if (plan->folder && (chdir(plan->folder) != 0 || setenv("PWD", plan->folder, 1) != 0) &&
        !plan->failure)
        launch_give_up(plan, "enter the folder", plan->folder, EXIT_CANNOT_RUN);
    if (plan->wants_desktop)
        find_desktop();
    set_environment(plan);

    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(plan->argv[0], plan->argv);
    launch_give_up(plan, "run", plan->argv[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
