#include "client/runner/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REMOVAL_TRIES 10

static char unit_folder[PATH_MAX / 2]; /* empty if there is none to use */

struct path {
    char text[PATH_MAX];
};

static struct path path_of(pid_t keeper, const char *file)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/run-%d/%s", unit_folder, (int)keeper, file);
    return path;
}

static void put(pid_t keeper, const char *file, const char *value)
{
    const int fd = open(path_of(keeper, file).text, O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        dprintf(fd, "%s", value);
        close(fd);
    }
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
}

void cgroup_enter(pid_t keeper)
{
    if (*unit_folder && (mkdir(path_of(keeper, "").text, 0755) == 0 || errno == EEXIST))
        put(keeper, "cgroup.procs", "0");
}

void cgroup_kill(pid_t keeper)
{
    if (*unit_folder)
        put(keeper, "cgroup.kill", "1");
}

void cgroup_remove(pid_t keeper)
{
    for (int tries = 0; *unit_folder && tries < REMOVAL_TRIES; tries++) {
        if (rmdir(path_of(keeper, "").text) == 0 || errno != EBUSY)
            return;
        FILE *members = fopen(path_of(keeper, "cgroup.procs").text, "re");
        if (!members)
            return;
        for (char pid[32]; fgets(pid, sizeof pid, members);)
            put(keeper, "../cgroup.procs", pid);
        fclose(members);
        poll(NULL, 0, tries);
    }
}
