#include "client/cli/runner/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/link/json.h"
#include "client/cli/text/output.h"

#define KILL_DELAY (10 * SECOND)
#define STRAGGLER_INTERVAL (100 * MILLISECOND)

int children_listen(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&signals, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* Reaping what commands leave behind lets a process group be seen to be empty. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

void children_read_signals(int fd, struct stop_request *stop)
{
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) == sizeof info) {
        stop->urgently |= stop->gently && info.ssi_signo == SIGINT;
        stop->gently |= info.ssi_signo != SIGCHLD;
    }
}

bool children_reap(pid_t *pid, int *wait_status)
{
    *pid = waitpid(-1, wait_status, WNOHANG);
    return *pid > 0;
}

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
}

static _Noreturn void give_up(const char *action, const char *object, int status)
{
    complain("cannot %s '%s': %s", action, object, strerror(errno));
    _exit(status);
}

static _Noreturn void become_command(const struct child_plan *plan)
{
    setpgid(0, 0);
    if (plan->outputs &&
        (dup2(plan->outputs[0], STDOUT_FILENO) < 0 || dup2(plan->outputs[1], STDERR_FILENO) < 0))
        give_up("pass on the output of", plan->argv[0], EXIT_CANNOT_RUN);
    close(STDIN_FILENO);
    if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
        give_up("open", "/dev/null", EXIT_CANNOT_RUN);
    if (plan->folder && (chdir(plan->folder) != 0 || setenv("PWD", plan->folder, 1) != 0))
        give_up("enter the folder", plan->folder, EXIT_CANNOT_RUN);
    set_environment(plan);

    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(plan->argv[0], plan->argv);
    give_up("run", plan->argv[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool child_start(struct child *child, const struct child_plan *plan)
{
    output_flush();
    *child = (struct child){
        .pid = fork(),
        .term_at = nanos_add(moment_on(CLOCK_MONOTONIC), plan->kill_after),
        .kill_at = NEVER,
    };
    if (child->pid == 0)
        become_command(plan);
    /* Both sides make the group, so that it exists whichever runs first. */
    if (child->pid > 0)
        setpgid(child->pid, child->pid);
    return child->pid > 0;
}

void child_note_exit(struct child *child, pid_t pid, int wait_status)
{
    if (pid == child->pid && !child->has_exited) {
        child->has_exited = true;
        child->wait_status = wait_status;
        child->term_at = NEVER;
    }
}

static void signal_all(const struct child *child, int number)
{
    /* The command may have moved itself out of its group. */
    if (!child->has_exited && getpgid(child->pid) != child->pid)
        kill(child->pid, number);
    kill(-child->pid, number);
}

void child_terminate(struct child *child)
{
    if (child->has_exited || child->kill_at != NEVER)
        return;
    signal_all(child, SIGTERM);
    signal_all(child, SIGCONT);
    child->term_at = NEVER;
    child->kill_at = moment_on(CLOCK_MONOTONIC) + KILL_DELAY;
}

bool child_tend(struct child *child, nanos *wake)
{
    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (now >= child->term_at) {
        child->timed_out = true;
        child_terminate(child);
    }
    if (now >= child->kill_at) {
        signal_all(child, SIGKILL);
        child->kill_at = NEVER;
    }
    /* Once told to end, the whole group must: what outlives the command still gets its SIGKILL. */
    if (child->has_exited && (child->kill_at == NEVER || kill(-child->pid, 0) != 0))
        return true;
    *wake = nanos_min(*wake, nanos_min(child->term_at, child->kill_at));
    if (child->has_exited)
        *wake = nanos_min(*wake, now + STRAGGLER_INTERVAL);
    return false;
}

void child_put_outcome(const struct child *child, struct buffer *result)
{
    const int status = child->wait_status;
    put_integer(result, "exit",
                WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status));
    if (WIFSIGNALED(status))
        put_integer(result, "signal", WTERMSIG(status));
    if (child->timed_out)
        put_json(result, "timed_out", TEXT("true"));
}
