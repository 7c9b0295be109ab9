#include "tests/integration/schedules/rig.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *served;

struct client *rig_serve(void)
{
    const struct daemon *daemon = daemon_start_fake(NULL);
    served = daemon->socket;
    return client_connect(daemon);
}

const char *rig_home(void)
{
    static const char *home;
    if (!home)
        home = test_keep(realpath(test_folder(), NULL));
    return home;
}

const char *rig_file(const char *name, const char *text)
{
    const char *path = test_format("%s/%s", rig_home(), name);
    write_file(path, text);
    return path;
}

void rig_program(const char *name, const char *script)
{
    mkdir(test_format("%s/stand-ins", rig_home()), 0755);
    ck_assert_int_eq(
        chmod(rig_file(test_format("stand-ins/%s", name), test_format("#!/bin/sh\n%s\n", script)),
              0755),
        0);
}

struct process *rig_start(const char *input, const char *const *arguments)
{
    /* A test that has started no daemon must not find the machine's. */
    const char *socket = served ? served : test_format("%s/absent.sock", rig_home());
    const struct process_options options = {
        .input = input,
        .folder = rig_home(),
        .env = ARGS(test_format("HOME=%s", rig_home()), test_format("TIMERD_SOCKET=%s", socket),
                    test_format("PATH=%s/stand-ins:%s", rig_home(), getenv("PATH")))};
    return ctl_start_with(&options, arguments);
}

struct process *rig_feed(const char *input, int status, const char *const *arguments)
{
    return (expect_exit)(rig_start(input, arguments), status);
}

void rig_start_runner(struct client *client)
{
    rig_start(NULL, ARGS("runner"));
    WAIT_UNTIL(strstr(json_show(call(client, "queue.list", "{}")), "\"workers\":1"));
}

json_t *rig_run(struct client *client, const char *name)
{
    call(client, "timer.trigger", "{'name':'%s'}", name);
    return expect_json(await_timer(client, name, "{'last_run':'<any>'}"),
                       "{'last_run':{'ok':true}}");
}
