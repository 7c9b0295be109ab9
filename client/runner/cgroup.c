/* The unit's cgroup holds run-PID for each run, and RUNNER for all other processes. The kernel
 * limits the memory of a cgroup only if its parent has no processes of its own, so the runner moves
 * itself there when a run first needs that. */
#include "client/runner/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUNNER "/runner"
/* A process may fork while it is being moved. */
#define MOVING_TRIES 10

static char unit_folder[PATH_MAX / 2]; /* empty if there is none to use */
static bool has_entered;               /* this process, a run's cgroup */

struct path {
    char text[PATH_MAX];
};

static struct path path_of(pid_t keeper, const char *file)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/run-%d/%s", unit_folder, (int)keeper, file);
    return path;
}

static bool put(pid_t keeper, const char *file, const char *value)
{
    const int fd = open(path_of(keeper, file).text, O_WRONLY | O_CLOEXEC);
    const bool is_written = fd >= 0 && write(fd, value, strlen(value)) >= 0;
    const int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return is_written;
}

static void move_to_runner(pid_t keeper, const char *list)
{
    FILE *members = fopen(path_of(keeper, list).text, "re");
    if (!members)
        return;
    mkdir(path_of(keeper, ".." RUNNER).text, 0755);
    for (char pid[32]; fgets(pid, sizeof pid, members);)
        put(keeper, ".." RUNNER "/cgroup.procs", pid);
    fclose(members);
}

void cgroup_start(void)
{
    /* The file has one line, "0::PATH", where the machine has only the unified hierarchy. */
    FILE *file = getenv(CGROUP_VARIABLE) ? fopen("/proc/self/cgroup", "re") : NULL;
    char path[1024];
    if (file && fscanf(file, "0::%1023[^\n]", path) == 1)
        snprintf(unit_folder, sizeof unit_folder, "/sys/fs/cgroup%s", path);
    if (file)
        fclose(file);
    /* After an upgrade, it may have moved already. */
    char *last = strrchr(unit_folder, '/');
    if (last && strcmp(last, RUNNER) == 0)
        *last = '\0';
}

void cgroup_enter(pid_t keeper)
{
    has_entered = *unit_folder && (mkdir(path_of(keeper, "").text, 0755) == 0 || errno == EEXIST) &&
                  put(keeper, "cgroup.procs", "0");
}

const char *cgroup_limit_memory(pid_t keeper, int64_t bytes)
{
    if (!has_entered)
        return "this runner has no cgroup to divide; that needs a timerd-runner unit, and cgroup "
               "v2";
    for (int tries = 0; !put(keeper, "../cgroup.subtree_control", "+memory"); tries++) {
        if (errno != EBUSY || tries == MOVING_TRIES)
            return errno == ENOENT ? "the runner's unit has not been given the memory controller"
                                   : strerror(errno);
        move_to_runner(keeper, "../cgroup.procs");
        poll(NULL, 0, tries);
    }
    char limit[32];
    snprintf(limit, sizeof limit, "%" PRId64, bytes);
    /* The whole run ends, since the rest of a pipeline could go on to report success. */
    return put(keeper, "memory.max", limit) && put(keeper, "memory.oom.group", "1")
               ? NULL
               : strerror(errno);
}

bool cgroup_ran_out_of_memory(pid_t keeper)
{
    FILE *events = *unit_folder ? fopen(path_of(keeper, "memory.events").text, "re") : NULL;
    bool has_kills = false;
    for (char line[64]; events && fgets(line, sizeof line, events);)
        has_kills |= strncmp(line, "oom_kill ", strlen("oom_kill ")) == 0 &&
                     strcmp(line, "oom_kill 0\n") != 0;
    if (events)
        fclose(events);
    return has_kills;
}

void cgroup_kill(pid_t keeper)
{
    if (*unit_folder)
        put(keeper, "cgroup.kill", "1");
}

void cgroup_remove(pid_t keeper)
{
    for (int tries = 0; *unit_folder && tries < MOVING_TRIES; tries++) {
        if (rmdir(path_of(keeper, "").text) == 0 || errno != EBUSY)
            return;
        move_to_runner(keeper, "cgroup.procs");
        poll(NULL, 0, tries);
    }
}
