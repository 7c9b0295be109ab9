#include "tests/support/daemon.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/client.h"
#include "tests/support/files.h"

#define MAX_ARGS 64

struct daemon *daemon_new(void)
{
    struct daemon *daemon = test_keep(calloc(1, sizeof *daemon));
    daemon->folder = test_folder();
    daemon->socket = test_format("%s/timerd.sock", daemon->folder);
    daemon->state_dir = test_format("%s/state", daemon->folder);
    return daemon;
}

static void append(const char **list, const char *const *more)
{
    size_t length = 0;
    while (list[length])
        length++;
    for (; more && *more; more++) {
        if (length + 1 == MAX_ARGS)
            test_fail("too many arguments");
        list[length++] = *more;
    }
}

static int open_notify_socket(const char *path)
{
    const struct sockaddr_un address = socket_address(path);
    const int notify = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (notify < 0 || bind(notify, (const struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(path, 0666) != 0)
        test_fail("cannot bind %s: %m", path);
    return notify;
}

static bool await_ready(struct daemon *daemon, int notify)
{
    for (const nanos since = monotonic_now(); monotonic_now() - since < PATIENCE;) {
        char message[1024] = "";
        if (poll(&(struct pollfd){.fd = notify, .events = POLLIN}, 1, 5) > 0) {
            if (recv(notify, message, sizeof message - 1, 0) > 0 && strstr(message, "READY=1"))
                return true;
        } else if (process_ended(daemon->process)) {
            process_wait(daemon->process);
            return false;
        }
    }
    test_fail("the daemon never became ready:\n%s", daemon_log(daemon));
}

static void stop_at_end(void *argument)
{
    struct daemon *daemon = argument;
    if (!daemon->process->ended)
        daemon_stop(daemon);
}

bool daemon_try_launch(struct daemon *daemon)
{
    if (daemon->as) {
        require_root();
        if (chown(daemon->folder, daemon->as->uid, daemon->as->gid) != 0)
            test_fail("cannot give away %s: %m", daemon->folder);
    }
    const char *notify_path = test_format("%s/notify", test_folder());
    const int notify = open_notify_socket(notify_path);

    const char *stand_in = getenv("TIMERD_TEST_DAEMON");
    const char *argv[MAX_ARGS] = {stand_in ? stand_in : timerd_path};
    if (!daemon->default_paths)
        append(argv, ARGS("--socket", daemon->socket, "--state-dir", daemon->state_dir));
    append(argv, daemon->flags);
    const char *env[MAX_ARGS] = {test_format("NOTIFY_SOCKET=%s", notify_path)};
    append(env, daemon->env);

    daemon->process = process_start(
        argv, &(struct process_options){.env = env, .as = daemon->as, .prepare = daemon->prepare});
    test_defer(stop_at_end, daemon);
    const bool ready = await_ready(daemon, notify);
    close(notify);
    return ready;
}

static _Noreturn void fail_with_log(const struct daemon *daemon)
{
    /* In full, since a sanitizer's report is longer than a failure's message may be. */
    fputs(daemon_log(daemon), stderr);
    test_fail("the daemon exited with %d:\n%.300s", daemon->process->status, daemon_log(daemon));
}

void daemon_launch(struct daemon *daemon)
{
    if (!daemon_try_launch(daemon))
        fail_with_log(daemon);
}

struct daemon *daemon_start(const char *const *flags)
{
    struct daemon *daemon = daemon_new();
    const char **copy = test_keep(calloc(MAX_ARGS, sizeof *copy));
    append(copy, flags);
    daemon->flags = copy;
    daemon_launch(daemon);
    return daemon;
}

struct daemon *daemon_start_fake(const char *const *flags)
{
    const char *all[MAX_ARGS] = {"--fake-time", test_format("%lld", FAKE_START)};
    append(all, flags);
    return daemon_start(all);
}

void daemon_stop(struct daemon *daemon)
{
    process_signal(daemon->process, SIGTERM);
    if (process_wait(daemon->process) != 0)
        fail_with_log(daemon);
}

void daemon_kill(struct daemon *daemon)
{
    process_signal(daemon->process, SIGKILL);
    if (process_wait(daemon->process) != 128 + SIGKILL)
        fail_with_log(daemon);
}

void daemon_restart(struct daemon *daemon)
{
    daemon_stop(daemon);
    daemon_launch(daemon);
}

const char *daemon_log(const struct daemon *daemon)
{
    return read_file(daemon->process->err_path, NULL);
}
