#include "tests/support/client.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/protocol.h"

#define READ_SIZE (64 * KIB)

/* Declares `text`, for the caller to free, from the arguments that follow `format`. */
#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *const text = json_vformat(format, arguments);                                            \
    va_end(arguments)

struct sockaddr_un socket_address(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return address;
}

void client_close(struct client *client)
{
    if (client->fd >= 0)
        close(client->fd);
    client->fd = -1;
    lines_free(&client->input);
    client->input = (struct lines){0};
    json_decref(client->events);
    client->events = NULL;
}

static void close_at_end(void *client)
{
    client_close(client);
}

static struct client *client_new(const struct daemon *daemon)
{
    struct client *client = test_keep(malloc(sizeof *client));
    *client = (struct client){.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0),
                              .daemon = daemon,
                              .input = {.limit = LIMIT_CONNECTION_BUFFER_BYTES},
                              .events = json_array()};
    const struct timeval patience = {.tv_sec = PATIENCE / SECOND};
    if (client->fd < 0 ||
        setsockopt(client->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(client->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0)
        test_fail("cannot make a socket: %m");
    test_defer(close_at_end, client);
    return client;
}

static bool connect_to(const struct client *client, const char *path)
{
    const struct sockaddr_un address = socket_address(path);
    return connect(client->fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

struct client *client_connect_path(const char *socket_path)
{
    struct client *client = client_new(NULL);
    if (!connect_to(client, socket_path))
        test_fail("cannot connect to %s: %m", socket_path);
    return client;
}

struct client *client_connect(const struct daemon *daemon)
{
    struct client *client = client_connect_path(daemon->socket);
    client->daemon = daemon;
    return client;
}

struct client *client_connect_as(const struct daemon *daemon, struct identity identity)
{
    require_root();
    if (chmod(daemon->socket, 0666) != 0)
        test_fail("cannot open up %s: %m", daemon->socket);

    /* The kernel records whoever calls connect, so a child does that on the shared socket. */
    struct client *client = client_new(daemon);
    const pid_t child = fork();
    if (child == 0)
        _exit(become(&identity) && connect_to(client, daemon->socket) ? 0 : 1);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        test_fail("cannot connect as uid %u", (unsigned)identity.uid);
    return client;
}

bool send_bytes(struct client *client, struct text bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        const ssize_t sent =
            send(client->fd, bytes.bytes + done, bytes.length - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno == EPIPE || errno == ECONNRESET)
            return false;
        else if (errno != EINTR)
            test_fail("cannot send to the daemon: %m");
    }
    return true;
}

static bool send_and_free(struct client *client, struct buffer *line, char *text)
{
    const bool sent = send_bytes(client, buffer_text(line));
    buffer_free(line);
    free(text);
    return sent;
}

bool send_line(struct client *client, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    struct buffer line = {0};
    buffer_printf(&line, "%s\n", text);
    return send_and_free(client, &line, text);
}

/* Frees `params`. */
static bool send_formatted(struct client *client, const char *method, char *params)
{
    struct buffer line = {0};
    buffer_printf(&line, "{\"jsonrpc\":\"2.0\",\"id\":%lld,\"method\":\"%s\",\"params\":%s}\n",
                  ++client->last_id, method, params);
    return send_and_free(client, &line, params);
}

bool send_request(struct client *client, const char *method, const char *params, ...)
{
    FORMAT_ARGUMENTS(text, params);
    return send_formatted(client, method, text);
}

bool next_line(struct client *client)
{
    while (lines_next(&client->input, &client->line) != LINE_READY) {
        char *room = lines_room(&client->input, READ_SIZE);
        const ssize_t size = recv(client->fd, room, READ_SIZE, 0);
        if (size > 0)
            lines_add(&client->input, (size_t)size);
        else if (size == 0 || errno == ECONNRESET)
            return false;
        else if (errno != EINTR)
            test_fail("nothing came from the daemon: %m");
    }
    return true;
}

json_t *next_message(struct client *client)
{
    return next_line(client) ? json_parse(client->line) : NULL;
}

json_t *next_reply(struct client *client)
{
    json_t *message;
    while ((message = next_message(client)) && json_object_get(message, "method"))
        json_array_append(client->events, message);
    return message;
}

static _Noreturn void fail_closed(const struct client *client)
{
    if (client->daemon) {
        /* A sanitizer may still be writing why. */
        usleep(200 * 1000);
        fputs(daemon_log(client->daemon), stderr);
    }
    test_fail("the daemon closed the connection");
}

/* Frees `params`. */
static json_t *round_trip(struct client *client, const char *method, char *params)
{
    json_t *reply = send_formatted(client, method, params) ? next_reply(client) : NULL;
    if (reply && json_integer_value(json_object_get(reply, "id")) != client->last_id &&
        !json_is_null(json_object_get(reply, "id")))
        test_fail("expected the reply to %s, id %lld, got %s", method, client->last_id,
                  json_show(reply));
    return reply;
}

json_t *try_call(struct client *client, const char *method, const char *params, ...)
{
    FORMAT_ARGUMENTS(text, params);
    return round_trip(client, method, text);
}

json_t *(call)(struct client *client, const char *method, const char *params, ...)
{
    FORMAT_ARGUMENTS(text, params);
    const json_t *reply = round_trip(client, method, text);
    if (!reply)
        fail_closed(client);
    json_t *result = json_object_get(reply, "result");
    if (!result)
        test_fail("%s was refused: %s", method, json_show(reply));
    return result;
}

const char *(expect_error)(json_t *reply, const char *kind, const char *param)
{
    (expect_json)(reply, "{'jsonrpc':'2.0','result':'<absent>','error':{'data':{'kind':'%s'}}}",
                  kind);
    if (param)
        (expect_json)(reply, "{'error':{'data':{'param':'%s'}}}", param);
    return string_at(reply, "error.message");
}

const char *(expect_refusal)(struct client *client, const char *kind, const char *param,
                             const char *method, const char *params, ...)
{
    FORMAT_ARGUMENTS(text, params);
    json_t *reply = round_trip(client, method, text);
    if (!reply)
        fail_closed(client);
    return (expect_error)(reply, kind, param);
}

json_t *next_event(struct client *client)
{
    if (client->events_taken < json_array_size(client->events))
        return json_array_get(client->events, client->events_taken++);
    json_t *message = next_message(client);
    if (!message)
        fail_closed(client);
    if (!json_object_get(message, "method"))
        test_fail("expected a notification, got %s", json_show(message));
    return message;
}

json_t *(expect_event)(struct client *client, const char *method, const char *params, ...)
{
    FORMAT_ARGUMENTS(text, params);
    const json_t *event =
        (expect_json)(next_event(client),
                      "{'jsonrpc':'2.0','id':'<absent>','method':'%s','params':%s}", method, text);
    free(text);
    return json_object_get(event, "params");
}

size_t pending_events(struct client *client)
{
    (call)(client, "daemon.info", "{}");
    return json_array_size(client->events) - client->events_taken;
}

void(expect_no_event)(struct client *client)
{
    if (pending_events(client) > 0)
        test_fail("expected no notification, got %s", json_show(next_event(client)));
}

long long advance_time(struct client *client, const char *duration)
{
    return integer_at((call)(client, "daemon.advance", "{'by':'%s'}", duration), "fired");
}
