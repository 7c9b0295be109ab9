/* Linux has no call that lists a process's descendants. So each search takes a census of /proc, and
 * follows the parents in it. A census is stale at once: a process may fork or exit meanwhile, and
 * its pid may be used again. The callers repeat for the first, and start times guard the second. */
#include "client/runner/descendants.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/buffer.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_SESSION = 6,
    FIELD_START = 22,
};

struct process {
    pid_t pid;
    pid_t parent;
    pid_t group;
    pid_t session;
    bool is_zombie;
    long long start; /* tells it from a later process with the same pid */
};

struct census {
    struct buffer memory;
    struct process *all; /* the caller first */
    size_t count;
};

static bool read_process(const char *name, struct process *process)
{
    char path[300];
    char line[1024];
    snprintf(path, sizeof path, "/proc/%s/stat", name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, line, sizeof line - 1);
    close(fd);
    line[size > 0 ? size : 0] = '\0';
    /* It reads "PID (NAME) STATE PARENT GROUP ...", and the name may hold anything. */
    char *rest = strrchr(line, ')');
    if (!rest || strlen(rest) < strlen(") S "))
        return false;
    const bool is_zombie = rest[2] == 'Z';
    rest += strlen(") S ");
    long long fields[FIELD_START + 1];
    for (size_t i = FIELD_PARENT; i <= FIELD_START; i++)
        fields[i] = strtoll(rest, &rest, 10);
    *process = (struct process){(pid_t)strtol(line, NULL, 10),
                                (pid_t)fields[FIELD_PARENT],
                                (pid_t)fields[FIELD_GROUP],
                                (pid_t)fields[FIELD_SESSION],
                                is_zombie,
                                fields[FIELD_START]};
    return true;
}

static void list_processes(struct buffer *list)
{
    struct process process;
    const struct text record = {(const char *)&process, sizeof process};
    /* The /proc of another pid namespace would name the wrong processes. */
    if (!read_process("self", &process) || process.pid != getpid())
        return;
    buffer_add(list, record);
    DIR *folder = list->failed ? NULL : opendir("/proc");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name >= '1' && *entry->d_name <= '9' &&
            read_process(entry->d_name, &process) && process.pid != getpid())
            buffer_add(list, record);
    closedir(folder);
}

static size_t move_to_found(struct census *census, size_t index, size_t found)
{
    const struct process process = census->all[index];
    census->all[index] = census->all[found];
    census->all[found] = process;
    return found + 1;
}

/* Keeps only those from `first` to `found`, what is before them, and their descendants. */
static void keep_families(struct census *census, size_t first, size_t found)
{
    const struct process *all = census->all;
    for (size_t parent = first; parent < found; parent++)
        for (size_t i = found; i < census->count; i++)
            if (all[i].parent == all[parent].pid && all[i].start >= all[parent].start)
                found = move_to_found(census, i, found);
    census->count = found;
}

static struct census take_census(void)
{
    struct census census = {0};
    list_processes(&census.memory);
    census.all = (void *)census.memory.bytes;
    census.count = census.all ? census.memory.length / sizeof *census.all : 0;
    return census;
}

/* The pid may have passed to a stranger since the census, so the process is pinned and then
 * checked. Before Linux 5.3 it can only be checked. */
static void signal_process(const struct process *process, int number)
{
    if (process->pid <= 1)
        return;
    char name[16];
    struct process now;
    snprintf(name, sizeof name, "%d", (int)process->pid);
    const int pinned = (int)syscall(SYS_pidfd_open, process->pid, 0);
    const bool is_gone = pinned < 0 && errno == ESRCH;
    if (!is_gone && read_process(name, &now) && now.start == process->start) {
        if (pinned >= 0)
            syscall(SYS_pidfd_send_signal, pinned, number, NULL, 0);
        else
            kill(process->pid, number);
    }
    if (pinned >= 0)
        close(pinned);
}

/* Until a child is reaped, no stranger can have its pid, or a group of that number. */
static bool is_unreaped_child(pid_t pid)
{
    siginfo_t ignored;
    return pid > 1 && waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void descendants_signal(pid_t leader, int number)
{
    struct census census = take_census();
    if (census.count > 0)
        keep_families(&census, 0, 1);
    /* A signal to a group also reaches what was forked since the census, and needs no /proc. */
    const bool has_group = is_unreaped_child(leader) && kill(-leader, number) == 0;
    for (size_t i = 1; i < census.count; i++)
        if (!has_group || census.all[i].group != leader)
            signal_process(&census.all[i], number);
    buffer_free(&census.memory);
}

bool descendants_kill_orphans(pid_t heir, pid_t keeper, nanos since)
{
    const long long first_tick = since / (SECOND / sysconf(_SC_CLK_TCK));
    struct census census = take_census();
    size_t found = 1;
    for (size_t i = 1; i < census.count; i++) {
        const struct process *process = &census.all[i];
        /* A dying keeper closes its socket before it gives up its children. */
        if ((process->parent == heir || process->parent == keeper) && !process->is_zombie &&
            process->session != census.all[0].session && process->start >= first_tick)
            found = move_to_found(&census, i, found);
    }
    keep_families(&census, 1, found);
    for (size_t i = 1; i < census.count; i++)
        signal_process(&census.all[i], SIGKILL);
    buffer_free(&census.memory);
    return found > 1;
}
