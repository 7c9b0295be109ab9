/* Takes timerd's place in the protocol's tests. It becomes a fleet's active host, so that signals
 * and /proc reach the scheduler, and starts a standby on the socket that the test will use. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MOST_ARGUMENTS 80

static _Noreturn void fail(const char *what)
{
    fprintf(stderr, "stand-in: cannot %s: %s\n", what, strerror(errno));
    exit(EXIT_FAILURE);
}

/* One state folder is one fleet, so that a restart finds its timers. */
static void name_fleet(const char *folder, char name[static 24])
{
    unsigned long long hash = 0;
    for (; *folder; folder++)
        hash = hash * 1000003 + (unsigned char)*folder;
    snprintf(name, 24, "s%llx", hash);
}

static _Noreturn void run_standby(const char **arguments, int notify, pid_t active)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != active)
        fail("follow the active host");
    for (char message[1024] = ""; !strstr(message, "READY=1");)
        if (recv(notify, message, sizeof message - 1, 0) < 0)
            fail("hear from the active host");
    execv(FLEET_PATH, (char **)arguments);
    fail("start the standby");
}

/* Takes --socket PATH --state-dir FOLDER, and then any flags that a fleet has too. */
int main(int count, char **given)
{
    errno = EINVAL;
    if (count < 5 || count > MOST_ARGUMENTS - 8 || strcmp(given[3], "--state-dir") != 0)
        fail("do without --socket and --state-dir");
    char name[24];
    name_fleet(given[4], name);
    const char *arguments[MOST_ARGUMENTS] = {"timerd-fleet", name, "--takeover-after", "1m"};
    memcpy(&arguments[4], &given[5], (size_t)(count - 5) * sizeof *given);
    const char **socket_flag = &arguments[count - 1];
    socket_flag[0] = "--socket";
    socket_flag[1] = given[2];

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s.notify", given[4]);
    unlink(address.sun_path);
    const int notify = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bind(notify, (const struct sockaddr *)&address, sizeof address) < 0)
        fail("bind a socket");
    const pid_t active = getpid();
    const pid_t standby = fork();
    if (standby < 0)
        fail("fork");
    if (standby == 0)
        run_standby(arguments, notify, active);

    setenv("NOTIFY_SOCKET", address.sun_path, 1);
    snprintf(address.sun_path, sizeof address.sun_path, "%s.active", given[4]);
    socket_flag[1] = address.sun_path;
    execv(FLEET_PATH, (char **)arguments);
    fail("start the active host");
}
