/* All of this runs in the new process, between the fork and the exec. So it may block without
 * holding up the runner, the time limit covers it, it frees nothing, and a complaint becomes the
 * run's output. What an env-file holds is never in any other process of timerd's. */
#include "client/runner/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "client/runner/cgroup.h"
#include "client/runner/descriptors.h"
#include "client/runner/environment.h"
#include "client/runner/standing.h"

/* From ioprio_set(2), which libc does not wrap. */
enum {
    IOPRIO_OF_PROCESS = 1,
    IOPRIO_IDLE = 3 << 13,
};

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static _Noreturn void give_up(const char *action, const char *object, int status)
{
    complain("cannot %s '%s': %s", action, object, strerror(errno));
    _exit(status);
}

/* Returns only on failure, with the status that a shell would give. */
static int execute(const char *const *argv)
{
    execvp(argv[0], (char *const *)argv);
    const int cause = errno;
    complain("cannot run '%s': %s", argv[0], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Runs a program, and gives its status as a shell would. */
static int consult(const char *const *argv)
{
    const pid_t pid = fork();
    if (pid == 0)
        _exit(execute(argv));
    int status;
    if (pid < 0 || waitpid(pid, &status, 0) != pid)
        give_up("run", argv[0], EXIT_CANNOT_RUN);
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static void set_niceness(int niceness)
{
    if (setpriority(PRIO_PROCESS, 0, niceness) != 0)
        give_up("set nice to", phrase_of("%d", niceness).text, EXIT_CANNOT_RUN);
    /* Where the kernel shares the processor out by session, only this ranks it against others. */
    const int session = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    if (session >= 0) {
        dprintf(session, "%d", niceness);
        close(session);
    }
}

static void limit_resources(const struct text *values, pid_t keeper)
{
    int64_t amount;
    const char *problem = command_payload_size(values[COMMAND_KEY_MEMORY_MAX], &amount)
                              ? cgroup_limit_memory(keeper, amount)
                              : NULL;
    if (problem) {
        complain("cannot enforce memory-max: %s", problem);
        _exit(EXIT_CANNOT_RUN);
    }
    if (scan_integer(values[COMMAND_KEY_NICE], &amount))
        set_niceness((int)amount);
    if (text_equal(values[COMMAND_KEY_IO_IDLE], TEXT("true")) &&
        syscall(SYS_ioprio_set, IOPRIO_OF_PROCESS, 0, IOPRIO_IDLE) != 0)
        give_up("enforce", "io-idle", EXIT_CANNOT_RUN);
}

/* Returns only if the command is to run. */
static void ask_condition(const char *condition, enum keeper_stage *stage)
{
    *stage = KEEPER_ASKING;
    /* A shell exits 2 for a syntax error too, which would skip every run without a word. */
    if (consult(ARGUMENTS(COMMAND_SHELL_PATH, "-n", "-c", condition)) != 0)
        _exit(EXIT_CANNOT_RUN);
    const int status = consult(ARGUMENTS(COMMAND_SHELL_PATH, "-c", condition));
    if (status != 0) {
        *stage = status < EXIT_CANNOT_RUN ? KEEPER_DECLINED : KEEPER_ASKING;
        _exit(status);
    }
    *stage = KEEPER_PREPARING;
}

/* A file in memory, so that nobody has to feed a command that does not read. */
static void open_input(struct text input)
{
    struct buffer bytes = {0};
    add_bare(&bytes, input);
    close(STDIN_FILENO);
    if (input.bytes
            ? memfd_create("stdin", 0) != STDIN_FILENO ||
                  pwrite(STDIN_FILENO, string_of(&bytes), bytes.length, 0) != (ssize_t)bytes.length
            : open("/dev/null", O_RDONLY) != STDIN_FILENO)
        give_up("open", "standard input", EXIT_CANNOT_RUN);
}

static int execute_plan(const struct child_plan *plan)
{
    const struct text *values = plan->command.values;
    if (plan->argv)
        return execute((const char *const *)plan->argv);
    if (plan->alert.bytes)
        return execute(ARGUMENTS(COMMAND_SHELL_PATH, "-c", environment_string(plan->alert)));
    if (values[COMMAND_KEY_SCRIPT].bytes)
        return execute(ARGUMENTS("/bin/bash", "-e", "-o", "pipefail", "-c", "--",
                                 environment_string(values[COMMAND_KEY_SCRIPT])));
    const char **words = allocated(calloc(values[COMMAND_KEY_ARGV].length, sizeof *words));
    size_t count = 0;
    FOR_EACH_ITEM (word, values[COMMAND_KEY_ARGV])
        words[count++] = environment_string(word);
    return execute(words);
}

static void restore_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

_Noreturn void launch_command(const struct child_plan *plan, pid_t keeper, enum keeper_stage *stage)
{
    const struct text *values = plan->command.values;
    /* With no terminal, a prompt for a password fails instead of stopping the command for ever. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper)
        _exit(EXIT_CANNOT_RUN);
    cgroup_enter(keeper);
    if (plan->outputs &&
        (dup2(plan->outputs[0], STDOUT_FILENO) < 0 || dup2(plan->outputs[1], STDERR_FILENO) < 0))
        give_up("open", "standard output", EXIT_CANNOT_RUN);
    open_input((struct text){0});
    /* The exec may be long in coming, and other runs wait for the ends of these. */
    if (!plan->argv)
        descriptors_keep_only((int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, 3);
    restore_signals();

    if (plan->account && !standing_is_good(plan->account))
        _exit(EXIT_CANNOT_RUN);
    limit_resources(values, keeper);
    if (!environment_prepare(plan))
        _exit(EXIT_CANNOT_RUN);
    if (values[COMMAND_KEY_ONLY_IF].bytes)
        ask_condition(environment_string(values[COMMAND_KEY_ONLY_IF]), stage);
    if (values[COMMAND_KEY_STDIN].bytes)
        open_input(values[COMMAND_KEY_STDIN]);
    *stage = KEEPER_EXECUTING;
    const int status = execute_plan(plan);
    *stage = KEEPER_PREPARING;
    _exit(status);
}
