#include "tests/support/process.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/files.h"

#define EXIT_NOT_RUN 127

nanos monotonic_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void wait_a_moment(nanos since, const char *awaited)
{
    const nanos waited = monotonic_now() - since;
    if (waited > PATIENCE)
        test_fail("gave up waiting for %s", awaited);
    const nanos pause = nanos_min(200 * MICROSECOND + waited / 16, 50 * MILLISECOND);
    nanosleep(&(struct timespec){.tv_nsec = (long)pause}, NULL);
}

bool become(const struct identity *identity)
{
    return setgroups(identity->group_count, identity->groups) == 0 && setgid(identity->gid) == 0 &&
           setuid(identity->uid) == 0;
}

void require_root(void)
{
    static bool proven;
    if (proven)
        return;
    /* Root in a user namespace may have no other uid to become. */
    const pid_t child = fork();
    if (child == 0)
        _exit(geteuid() == 0 && become(&(struct identity){.uid = 60001, .gid = 60001}) ? 0 : 1);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        test_skip("acting as other users needs root");
    proven = true;
}

void require_program(const char *program)
{
    if (process_run(ARGS("sh", "-c", "command -v \"$0\"", program), NULL)->status != 0)
        test_skip(test_format("%s is not installed", program));
}

static bool redirect(int target, const char *path, int flags)
{
    const int file = open(path, flags);
    return file == target || (file >= 0 && dup2(file, target) >= 0 && close(file) == 0);
}

static _Noreturn void execute(const char *const *argv, const struct process_options *options)
{
    /* Nothing started by a test may find the daemon or the service manager of whoever runs it. */
    unsetenv("TIMERD_SOCKET");
    unsetenv("NOTIFY_SOCKET");
    unsetenv("STATE_DIRECTORY");
    unsetenv("JOURNAL_STREAM");
    setenv("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1", 0);
    for (const char *const *entry = options->env; entry && *entry; entry++)
        putenv((char *)*entry);

    /* Opened first, because another user may be unable to reach the build folder. */
    const int program = options->as && argv[0][0] == '/' ? open(argv[0], O_RDONLY) : -1;
    if ((!options->folder || chdir(options->folder) == 0) &&
        (!options->as || become(options->as))) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (options->prepare)
            options->prepare();
        if (program >= 0)
            fexecve(program, (char *const *)argv, environ);
        else
            execvp(argv[0], (char *const *)argv);
    }
    perror(argv[0]);
    _exit(EXIT_NOT_RUN);
}

static void kill_at_end(void *process)
{
    process_signal(process, SIGKILL);
    WAIT_UNTIL(process_ended(process));
}

struct process *process_start(const char *const *argv, const struct process_options *options)
{
    static const struct process_options usual;
    if (!options)
        options = &usual;
    if (options->as)
        require_root();

    const char *folder = test_folder();
    const char *in_path = test_format("%s/in", folder);
    struct process *process = test_keep(malloc(sizeof *process));
    *process = (struct process){.out = "",
                                .err = "",
                                .out_path = test_format("%s/out", folder),
                                .err_path = test_format("%s/err", folder)};
    write_file(in_path, options->input ? options->input : "");
    write_file(process->out_path, "");
    write_file(process->err_path, "");

    fflush(stdout);
    process->pid = fork();
    if (process->pid < 0)
        test_fail("cannot fork: %m");
    if (process->pid == 0) {
        if (redirect(STDIN_FILENO, in_path, O_RDONLY) &&
            redirect(STDOUT_FILENO, process->out_path, O_WRONLY | O_APPEND) &&
            redirect(STDERR_FILENO, process->err_path, O_WRONLY | O_APPEND))
            execute(argv, options);
        _exit(EXIT_NOT_RUN);
    }
    test_defer(kill_at_end, process);
    return process;
}

bool process_ended(struct process *process)
{
    int status;
    if (!process->ended && waitpid(process->pid, &status, WNOHANG) == process->pid) {
        process->ended = true;
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return process->ended;
}

static void read_output(struct process *process)
{
    process->out = read_file(process->out_path, NULL);
    process->err = read_file(process->err_path, NULL);
}

int process_wait(struct process *process)
{
    for (const nanos since = monotonic_now(); !process_ended(process);)
        wait_a_moment(since, "a program to end");
    read_output(process);
    return process->status;
}

struct process *process_run(const char *const *argv, const struct process_options *options)
{
    struct process *process = process_start(argv, options);
    process_wait(process);
    return process;
}

void process_signal(struct process *process, int signal)
{
    if (process_ended(process))
        return;
    kill(process->pid, signal);
    siginfo_t change;
    if (signal == SIGSTOP)
        waitid(P_PID, (id_t)process->pid, &change, WSTOPPED | WEXITED | WNOWAIT);
}

void(process_await)(struct process *process, const char *text)
{
    for (const nanos since = monotonic_now();; wait_a_moment(since, text)) {
        const bool hopeless = process_ended(process) || monotonic_now() - since > PATIENCE - SECOND;
        read_output(process);
        if (strstr(process->out, text) || strstr(process->err, text))
            return;
        if (hopeless)
            test_fail("no \"%s\" in the output:\n%.900s\n%s", text, process->out, process->err);
    }
}
