#include "tests/integration/runner/helpers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_fifo(const char *path, int access)
{
    const int fd = mkfifo(path, 0600) == 0 ? open(path, access | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0)
        test_fail("cannot make %s: %m", path);
    return fd;
}

struct tether *tether_new(void)
{
    const char *folder = test_folder();
    struct tether *tether = test_keep(malloc(sizeof *tether));
    *tether = (struct tether){
        .prelude = test_format("exec 3>%s/life 4<%s/gate; "
                               "arrive() { echo >&3; }; linger() { read -r _ <&4; :; }; ",
                               folder, folder),
        .life = open_fifo(test_format("%s/life", folder), O_RDONLY),
        .gate = open_fifo(test_format("%s/gate", folder), O_RDWR),
    };
    return tether;
}

bool tether_take_arrival(const struct tether *tether)
{
    char byte;
    return read(tether->life, &byte, 1) == 1;
}

void tether_await_arrival(const struct tether *tether)
{
    WAIT_UNTIL(tether_take_arrival(tether));
}

void tether_release(struct tether *tether)
{
    close(tether->gate);
    tether->gate = -1;
}

bool tether_is_held(const struct tether *tether)
{
    struct pollfd life = {tether->life, POLLIN, 0};
    return poll(&life, 1, 0) >= 0 && !(life.revents & POLLHUP);
}

void set_script(const char *name, const char *script, const char *const *flags)
{
    const char *arguments[20] = {"set", name, "0"};
    size_t count = 3;
    while (flags && *flags && count < 15)
        arguments[count++] = *flags++;
    memcpy(arguments + count, ARGS("--", "sh", "-c", script), 4 * sizeof *arguments);
    expect_exit(ctl_start_with(NULL, arguments), 0);
}

void start_tethered(const char *name, const struct tether *tether, const char *script,
                    const char *const *flags)
{
    set_script(name, test_format("%s%s", tether->prelude, script), flags);
    tether_await_arrival(tether);
}

json_t *await_run(struct client *client, const char *name, const char *expected)
{
    return json_at(await_timer(client, name, test_format("{'last_run':%s}", expected)), "last_run");
}

json_t *run_payload(struct client *client, const char *payload)
{
    static int count;
    const char *name = test_format("p%d", ++count);
    call(client, "timer.set",
         "{'name':'%s','after':0,'queue':'run','attempts':1,'retain':3600,'payload':%s}", name,
         payload);
    return await_run(client, name, "'<any>'");
}

static long long count_workers(struct client *client)
{
    const json_t *queues = json_at(call(client, "queue.list", "{}"), "queues");
    long long count = 0;
    for (size_t i = 0; i < json_array_size(queues); i++)
        count += integer_at(json_array_get(queues, i), "workers");
    return count;
}

struct process *start_runner(struct client *client, const struct process_options *options,
                             const char *const *arguments)
{
    struct process *runner = ctl_start_with(options, arguments ? arguments : ARGS("runner"));
    WAIT_UNTIL(count_workers(client) >= 2);
    return runner;
}

struct process *stop_runner(struct process *runner)
{
    process_signal(runner, SIGTERM);
    return expect_exit(runner, 0);
}
