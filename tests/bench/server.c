#include "tests/bench/server.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/machine.h"
#include "tests/bench/systems/system.h"

#define SPARE_DESCRIPTORS 64
#define UTIME_FIELD 14 /* of /proc/PID/stat */

static pid_t server;

pid_t fork_bound(void)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    must(child >= 0, "fork");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

struct sockaddr_un server_address(void)
{
    static struct sockaddr_un address;
    if (address.sun_family != AF_UNIX) {
        const char *path = trial_path(SERVER_SOCKET);
        if (strlen(path) >= sizeof address.sun_path)
            fail("%s is too long for a socket; set TMPDIR to a shorter path", path);
        address.sun_family = AF_UNIX;
        memcpy(address.sun_path, path, strlen(path) + 1);
    }
    return address;
}

void server_exec(const char *const *arguments)
{
    execvp(arguments[0], (char *const *)arguments);
    fail("cannot run %s: %m", arguments[0]);
}

void server_allow_connections(size_t count)
{
    struct rlimit limit;
    must(getrlimit(RLIMIT_NOFILE, &limit) == 0, "getrlimit");
    if (limit.rlim_cur < count + SPARE_DESCRIPTORS)
        limit.rlim_cur = count + SPARE_DESCRIPTORS;
    must(setrlimit(RLIMIT_NOFILE, &limit) == 0, "raising the limit on open files");
}

struct link *server_start(const struct trial *trial)
{
    server = fork_bound();
    if (server == 0) {
        const int log =
            open(trial_path(SERVER_LOG), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        must(log >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0,
             "opening the server's log");
        /* Whatever supervises the benchmark is not the server's to talk to. */
        unsetenv("NOTIFY_SOCKET");
        unsetenv("WATCHDOG_USEC");
        trial->system->serve(trial);
        _exit(EXIT_FAILURE);
    }
    return server_connect();
}

struct link *server_connect(void)
{
    const struct sockaddr_un address = server_address();
    const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    must(descriptor >= 0, "socket");
    while (connect(descriptor, (const struct sockaddr *)&address, sizeof address) != 0) {
        if (waitpid(server, NULL, WNOHANG) != 0)
            fail("the server ended before it took a connection");
        sleep_for(MILLISECOND);
    }
    return link_new(descriptor);
}

void server_stop(void)
{
    int status = 0;
    must(kill(server, SIGTERM) == 0 && waitpid(server, &status, 0) == server,
         "stopping the server");
    if (status != 0)
        fail("the server did not stop cleanly (wait status %d)", status);
}

nanos server_cpu(void)
{
    clockid_t clock;
    if (clock_getcpuclockid(server, &clock) != 0)
        fail("cannot read the server's CPU time");
    return clock_read(clock);
}

nanos server_user_cpu(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", server);
    /* The second field is the program's name, in brackets, and may hold spaces. */
    const char *field = strrchr(file_value(path, ""), ')');
    for (int i = 2; field && i < UTIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        fail("cannot read %s", path);
    return strtoll(field, NULL, 10) * (SECOND / sysconf(_SC_CLK_TCK));
}

static double status_number(const char *path, const char *key)
{
    const char *value = file_value(path, key);
    if (!*value)
        fail("%s has no %s", path, key);
    return strtod(value, NULL);
}

double server_resident_bytes(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", server);
    return 1024 * status_number(path, "VmRSS");
}

double server_written_bytes(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/io", server);
    return status_number(path, "write_bytes");
}

double server_switches(void)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", server);
    glob_t threads;
    if (glob(pattern, 0, NULL, &threads) != 0)
        fail("nothing matches %s", pattern);
    double switches = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++)
        switches += status_number(threads.gl_pathv[i], "voluntary_ctxt_switches") +
                    status_number(threads.gl_pathv[i], "nonvoluntary_ctxt_switches");
    globfree(&threads);
    return switches;
}
