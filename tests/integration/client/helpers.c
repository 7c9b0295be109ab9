#include "tests/integration/client/helpers.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static const char *socket_setting;

static void use_socket(const char *path)
{
    socket_setting = test_format("TIMERD_SOCKET=%s", path);
    setenv("TIMERD_SOCKET", path, 1);
}

static struct client *use_daemon(struct daemon *started, struct daemon **daemon)
{
    use_socket(started->socket);
    if (daemon)
        *daemon = started;
    return client_connect(started);
}

struct client *serve(struct daemon **daemon)
{
    return use_daemon(daemon_start(NULL), daemon);
}

struct client *serve_fake(struct daemon **daemon)
{
    return use_daemon(daemon_start_fake(NULL), daemon);
}

static const char *const *joined(const char *const *first, const char *const *second)
{
    enum {
        MOST = 64
    };
    const char **all = test_keep(calloc(MOST + 1, sizeof *all));
    size_t count = 0;
    for (; *first && count < MOST; first++)
        all[count++] = *first;
    for (; second && *second && count < MOST; second++)
        all[count++] = *second;
    return all;
}

static struct process *start(const char *const *argv, const struct process_options *given)
{
    if (!socket_setting)
        use_socket(test_format("%s/absent.sock", test_folder()));
    struct process_options options = given ? *given : (struct process_options){0};
    options.env = joined(ARGS(socket_setting, "TZ=UTC", "NO_COLOR", "LC_ALL=C.UTF-8"), options.env);
    return process_start(argv, &options);
}

struct process *ctl_start_with(const struct process_options *options, const char *const *arguments)
{
    return start(joined(ARGS(timerctl_path), arguments), options);
}

struct process *script_start(const char *script)
{
    return start(ARGS("sh", "-c", script, timerctl_path), NULL);
}

struct process *(expect_exit)(struct process *process, int status)
{
    if (process_wait(process) != status)
        test_fail("exit status %d, not %d\nout: %.900s\nerr: %.900s", process->status, status,
                  process->out, process->err);
    return process;
}

const char *output_of(const struct process *process)
{
    return process->out;
}

const char *errors_of(const struct process *process)
{
    return process->err;
}

void(expect_text)(const char *text, const char *part)
{
    if (!strstr(text, part))
        test_fail("\"%s\" is not in:\n%.1500s", part, text);
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

json_t *json_lines(const char *text)
{
    json_t *all = json_parse(TEXT("[]"));
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        json_array_append(all, json_parse((struct text){text, (size_t)(end - text)}));
    return all;
}

json_t *get_timer(struct client *client, const char *name)
{
    return call(client, "timer.get", "{'name':'%s'}", name);
}

json_t *await_timer(struct client *client, const char *name, const char *expected)
{
    char *quoted = test_format("%s", expected);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    const json_t *wanted = json_parse(text_of(quoted));
    json_t *timer = NULL;
    WAIT_UNTIL(
        (timer = json_object_get(try_call(client, "timer.get", "{'name':'%s'}", name), "result")) &&
        json_matches(timer, wanted));
    return timer;
}

int stand_in_listen(void)
{
    const char *path = test_format("%s/stand-in.sock", test_folder());
    const struct sockaddr_un address = socket_address(path);
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 8) != 0)
        test_fail("cannot listen on %s", path);
    use_socket(path);
    return listener;
}

static void free_input(void *peer)
{
    lines_free(&((struct client *)peer)->input);
}

struct client *stand_in_accept(int listener)
{
    if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, (int)(PATIENCE / MILLISECOND)) != 1)
        test_fail("nobody connected");
    struct client *peer = test_keep(calloc(1, sizeof *peer));
    *peer = (struct client){.fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC),
                            .input = {.limit = 1 << 21}};
    test_defer(free_input, peer);
    return peer;
}

void stand_in_hang_up(struct client *peer)
{
    close(peer->fd);
    peer->fd = -1;
}

long long(expect_request)(struct client *peer, const char *method, const char *params)
{
    json_t *request = next_message(peer);
    if (!request)
        test_fail("the connection closed before %s", method);
    return integer_at((expect_json)(request, "{'method':'%s','params':%s}", method, params), "id");
}
