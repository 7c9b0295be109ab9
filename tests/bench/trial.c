#include "tests/bench/trial.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/text.h"
#include "tests/bench/server.h"

/* Bounds every wait and loop of a trial, whatever its server does. */
#define TRIAL_SECONDS 120
#define QUICK_DIVISOR 20
#define LOG_LINES_SHOWN 20

struct settings settings;

static char folder[PATH_MAX];
static sigset_t interruptions;

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("timerd-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void must(bool succeeded, const char *what)
{
    if (!succeeded)
        fail("%s: %s", what, strerror(errno));
}

void *allocate(size_t count, size_t size)
{
    void *memory = mmap(NULL, count * size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    must(memory != MAP_FAILED, "allocating memory");
    return memory;
}

const char *trial_path(const char *name)
{
    char *path = allocate(sizeof folder + NAME_MAX, 1);
    snprintf(path, sizeof folder + NAME_MAX, "%s/%s", folder, name);
    return path;
}

nanos clock_read(clockid_t clock)
{
    struct timespec time;
    must(clock_gettime(clock, &time) == 0, "reading a clock");
    return time.tv_sec * SECOND + time.tv_nsec;
}

void sleep_for(nanos duration)
{
    const struct timespec time = timespec_of(nanos_max(duration, 0));
    nanosleep(&time, NULL);
}

static int compare_values(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_values);
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place;
    if (below + 1 == count)
        return values[below];
    return values[below] + (place - (double)below) * (values[below + 1] - values[below]);
}

void trials_prepare(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigemptyset(&interruptions);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&interruptions, signals[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    /* A server that outlives its trial becomes our child, so that we can wait for its end. */
    must(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "becoming a subreaper");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void show_server_log(void)
{
    FILE *log = fopen(trial_path(SERVER_LOG), "re");
    if (!log)
        return;
    char line[512];
    for (int i = 0; i < LOG_LINES_SHOWN && fgets(line, sizeof line, log); i++)
        fprintf(stderr, "  server: %s", line);
    fclose(log);
}

static _Noreturn void measure(struct trial trial, struct figures *figures)
{
    if (settings.quick)
        trial.count /= QUICK_DIVISOR;
    alarm(TRIAL_SECONDS);
    trial.measure(&trial, figures);
    _exit(EXIT_SUCCESS);
}

/* Waits until the trial's process and its server are gone; gives the former's wait status. */
static int await_trial(pid_t child, const sigset_t *awaited)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const int received = sigwaitinfo(awaited, NULL);
        if (received > 0 && received != SIGCHLD) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            raise(received); /* stays pending until the folder is removed */
            break;
        }
    }
    while (wait(NULL) > 0)
        continue;
    return status;
}

bool trial_run(const struct trial *trial, struct figures *figures)
{
    struct figures *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(shared != MAP_FAILED, "sharing memory");

    sigset_t awaited = interruptions, usual;
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    snprintf(folder, sizeof folder, "%s/timerd-bench-XXXXXX", settings.parent);
    must(mkdtemp(folder) != NULL, settings.parent);

    const pid_t child = fork_bound();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        measure(*trial, shared);
    }
    const int status = await_trial(child, &awaited);
    const bool passed = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
    if (WIFEXITED(status) && !passed)
        show_server_log();
    must(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, folder);
    sigprocmask(SIG_SETMASK, &usual, NULL);

    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        fprintf(stderr, "timerd-bench: not done after %d s\n", TRIAL_SECONDS);
    else if (WIFSIGNALED(status))
        fprintf(stderr, "timerd-bench: the trial died: %s\n", strsignal(WTERMSIG(status)));
    *figures = *shared;
    munmap(shared, sizeof *shared);
    return passed;
}
