/* The daemon as systemd runs it: on a socket passed in, reporting to $NOTIFY_SOCKET. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

#define FIRST_PASSED_FD 3

struct service {
    struct daemon *daemon;
    int notify;
};

static int bind_socket(const char *path, int type)
{
    const struct sockaddr_un address = socket_address(path);
    const int bound = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(bound, (const struct sockaddr *)&address, sizeof address), 0);
    return bound;
}

/* Listens, to start the daemon at the first connection. A period of 0 means no watchdog. */
static struct service listen_for_clients(nanos watchdog)
{
    require_program("systemd-socket-activate");
    struct daemon *daemon = daemon_new();
    const char *notify_path = test_format("%s/notify", daemon->folder);
    const int notify = bind_socket(notify_path, SOCK_DGRAM);
    const char *period = test_format("WATCHDOG_USEC=%lld", (long long)(watchdog / MICROSECOND));

    daemon->process =
        process_start(ARGS("systemd-socket-activate", "--listen", daemon->socket, "--setenv",
                           test_format("NOTIFY_SOCKET=%s", notify_path), "--setenv",
                           watchdog ? period : "UNUSED=", timerd_path, "--socket", daemon->socket,
                           "--state-dir", daemon->state_dir),
                      NULL);
    process_await(daemon->process, "Listening on");
    return (struct service){daemon, notify};
}

/* Reads notifications up to the first with `state`. Returns how many watchdog pings it passed. */
static int await_state(const struct service *service, const char *state)
{
    for (int pings = 0;;) {
        struct pollfd waiting = {.fd = service->notify, .events = POLLIN};
        if (poll(&waiting, 1, (int)(PATIENCE / MILLISECOND)) != 1)
            test_fail("no %s came:\n%s", state, daemon_log(service->daemon));
        char message[1024] = "";
        ck_assert_int_gt(recv(service->notify, message, sizeof message - 1, 0), 0);
        if (strstr(message, state))
            return pings;
        pings += strstr(message, "WATCHDOG=1") != NULL;
    }
}

static void expect_clean_stop(const struct service *service)
{
    process_signal(service->daemon->process, SIGTERM);
    await_state(service, "STOPPING=1");
    ck_assert_msg(process_wait(service->daemon->process) == 0, "%s", daemon_log(service->daemon));
}

TEST(the_first_client_starts_the_daemon_and_is_served)
{
    const struct service service = listen_for_clients(0);
    ck_assert_int_ne(access(service.daemon->state_dir, F_OK), 0);

    struct client *client = client_connect(service.daemon);
    call(client, "subscribe", "{}");
    call(client, "timer.set", "{'name':'tea','after':'10ms'}");
    expect_event(client, "timer.fired", "{'name':'tea'}");
    expect_json(call(client, "daemon.info", "{}"), "{'pid':%d}", service.daemon->process->pid);

    await_state(&service, "READY=1");
    expect_clean_stop(&service);
}

TEST(an_idle_daemon_keeps_pinging_the_watchdog)
{
    const struct service service = listen_for_clients(100 * MILLISECOND);
    client_connect(service.daemon);
    await_state(&service, "READY=1");
    for (int i = 0; i < 3; i++)
        await_state(&service, "WATCHDOG=1");
    expect_clean_stop(&service);
}

TEST(there_are_no_pings_unless_a_watchdog_asks)
{
    const struct service service = listen_for_clients(0);
    struct client *client = client_connect(service.daemon);
    call(client, "subscribe", "{}");
    call(client, "timer.set", "{'name':'tea','after':'200ms'}");
    expect_event(client, "timer.fired", "{'name':'tea'}");

    process_signal(service.daemon->process, SIGTERM);
    ck_assert_int_eq(await_state(&service, "STOPPING=1"), 0);
    ck_assert_int_eq(process_wait(service.daemon->process), 0);
}

static int held_socket;

static void pass_held_socket(void)
{
    if (dup2(held_socket, FIRST_PASSED_FD) < 0 || fcntl(FIRST_PASSED_FD, F_SETFD, 0) != 0)
        _exit(EXIT_FAILURE);
    setenv("LISTEN_FDS", "1", 1);
    setenv("LISTEN_PID", test_format("%d", getpid()), 1);
}

/* As a socket unit does, this test keeps the socket open while daemons come and go. */
TEST_EACH(a_request_made_between_two_daemons_is_answered_by_the_second, 2)
{
    struct daemon *daemon = daemon_new();
    held_socket = bind_socket(daemon->socket, SOCK_STREAM);
    ck_assert_int_eq(listen(held_socket, SOMAXCONN), 0);
    daemon->prepare = pass_held_socket;

    daemon_launch(daemon);
    const long long id =
        integer_at(call(client_connect(daemon), "timer.set", "{'name':'tea','after':'1h'}"), "id");
    if (_i == 0)
        daemon_stop(daemon);
    else
        daemon_kill(daemon);

    struct client *early = client_connect(daemon);
    ck_assert(send_request(early, "timer.get", "{'name':'tea'}"));
    daemon_launch(daemon);
    expect_json(next_reply(early), "{'result':{'id':%lld}}", id);
}
