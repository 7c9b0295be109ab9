/* Three guards keep others out. `Host` must be a loopback name, so a site cannot point its own name
 * at this port. `Origin`, if sent, must be the page's own. And data needs the token, which the URL
 * carries after its '#' and the page sends in a header: a cookie would go to every local port. */
#include "client/web/server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/web/connections.h"

#define API_PREFIX "/api/"
#define PLAIN_TEXT "text/plain; charset=utf-8"

enum {
    TOKEN_BYTES = 24,
    MOST_HEADER_BYTES = 32 * 1024, /* browsers add the cookies of all other local servers */
    MOST_BODY_BYTES = 8 * 1024,
    TEND_NANOSECONDS = 250 * 1000 * 1000,
};

struct server {
    const struct listener *listener;
    struct web_api api;
    struct event_base *base;
    struct connections connections;
    struct buffer token;
    enum status status;
};

static const struct page_file {
    const char *path;
    struct text content;
} page_files[] = {
#define PAGE_FILE(path, bytes) {path, {bytes, sizeof(bytes) - 1}},
#include "client/web/page_files.inc"
};

static const char *type_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    return strcmp(extension, ".js") == 0    ? "text/javascript; charset=utf-8"
           : strcmp(extension, ".css") == 0 ? "text/css; charset=utf-8"
           : strcmp(extension, ".svg") == 0 ? "image/svg+xml"
                                            : "text/html; charset=utf-8";
}

static void reply(struct evhttp_request *request, enum http_status status, const char *type,
                  struct text body)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", type);
    evhttp_add_header(headers, "Connection", "close");
    if (status == HTTP_STATUS_UNAUTHORIZED)
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    evbuffer_add(evhttp_request_get_output_buffer(request), body.bytes, body.length);
    evhttp_send_reply(request, (int)status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, enum http_status status, const char *why)
{
    reply(request, status, PLAIN_TEXT, text_of(why));
}

static const char *header_of(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* Any port will do, since a tunnel may begin at another. */
static bool is_own_host(const struct server *server, const char *host)
{
    const char *const names[] = {"localhost", "127.0.0.1", "[::1]", server->listener->host.text};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        if (strncmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *rest = host + strlen(names[i]);
        if (!*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]))
            return true;
    }
    return false;
}

static bool is_own_origin(const char *origin, const char *host)
{
    return strncmp(origin, "http://", strlen("http://")) == 0 &&
           strcmp(origin + strlen("http://"), host) == 0;
}

/* Takes as long wherever the first wrong digit is. */
static bool has_token(const struct server *server, const char *authorization)
{
    const size_t lead = strlen("Bearer ");
    if (!authorization || strncmp(authorization, "Bearer ", lead) != 0 ||
        strlen(authorization) != lead + server->token.length)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < server->token.length; i++)
        difference |= authorization[lead + i] ^ buffer_text(&server->token).bytes[i];
    return difference == 0;
}

static void serve_api(struct server *server, struct evhttp_request *request, const char *method)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    char params[MOST_BODY_BYTES + 1] = "";
    const int length = evbuffer_remove(input, params, MOST_BODY_BYTES);
    struct phrase why;
    if (params[0] != '{' || strlen(params) != (size_t)length ||
        !json_text_is_valid(text_of(params), &why)) {
        refuse(request, HTTP_STATUS_BAD_REQUEST, "the body must be a JSON object");
        return;
    }
    AUTO(buffer) answer = {0};
    const enum http_status status =
        server->api.answer(server->api.context, method, params, &answer);
    reply(request, status, status == HTTP_STATUS_OK ? "application/json" : PLAIN_TEXT,
          text_of(string_of(&answer)));
}

static void serve_file(struct evhttp_request *request, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(page_files); i++) {
        if (strcmp(page_files[i].path, path) == 0) {
            reply(request, HTTP_STATUS_OK, type_of(path), page_files[i].content);
            return;
        }
    }
    refuse(request, HTTP_STATUS_NOT_FOUND, "there is no such page");
}

static void serve(struct evhttp_request *request, void *context)
{
    struct server *server = context;
    const char *host = header_of(request, "Host");
    const char *origin = header_of(request, "Origin");
    const char *found = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const char *path = found && strcmp(found, "/") != 0 ? found : "/index.html";
    const bool is_api = strncmp(path, API_PREFIX, strlen(API_PREFIX)) == 0;
    if (!is_own_host(server, host))
        refuse(request, HTTP_STATUS_FORBIDDEN, "open this page as localhost or 127.0.0.1");
    else if (origin && !is_own_origin(origin, host))
        refuse(request, HTTP_STATUS_FORBIDDEN, "other sites may not use this page");
    else if (is_api && !has_token(server, header_of(request, "Authorization")))
        refuse(request, HTTP_STATUS_UNAUTHORIZED, "open the URL that 'timerctl web' printed");
    else if (evhttp_request_get_command(request) != (is_api ? EVHTTP_REQ_POST : EVHTTP_REQ_GET))
        refuse(request, HTTP_STATUS_WRONG_METHOD, "files take GET, and " API_PREFIX " takes POST");
    else if (is_api)
        serve_api(server, request, path + strlen(API_PREFIX));
    else
        serve_file(request, path);
}

static void on_event(evutil_socket_t number, short what, void *context)
{
    struct server *server = context;
    uint64_t ticks;
    if ((what & EV_READ) && read(number, &ticks, sizeof ticks) < 0)
        return;
    connections_sweep(&server->connections, moment_on(CLOCK_MONOTONIC));
    if (!server->api.tend(server->api.context))
        server->status = STATUS_NO_DAEMON;
    if ((what & EV_SIGNAL) || server->status != STATUS_DONE)
        event_base_loopbreak(server->base);
}

static void announce(struct server *server, bool as_json)
{
    const struct listener *listener = server->listener;
    const struct phrase url =
        phrase_of("http://%s%s/#token=%s", listener->host.text,
                  listener->path ? "" : phrase_of(":%u", (unsigned)listener->port).text,
                  string_of(&server->token));
    say(as_json ? "{\"url\":\"%s\"}" : "%s", url.text);
    output_flush();
}

enum status server_run(const struct listener *listener, struct web_api api, bool prints_json)
{
    struct server server = {.listener = listener, .api = api};
    uint8_t secret[TOKEN_BYTES];
    if (getrandom(secret, sizeof secret, 0) != (ssize_t)sizeof secret)
        return FAIL(STATUS_REFUSED, "cannot make a token: %s", strerror(errno));
    /* No `struct timeval` may pass to libevent, whose time_t can be narrower than timerctl's. */
    const int ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    const struct timespec period = {.tv_nsec = TEND_NANOSECONDS};
    if (ticker < 0 || timerfd_settime(ticker, 0, &(struct itimerspec){period, period}, NULL) != 0)
        return FAIL(STATUS_REFUSED, "cannot make a timer: %s", strerror(errno));
    for (size_t i = 0; i < sizeof secret; i++)
        buffer_printf(&server.token, "%02x", secret[i]);

    server.base = allocated(event_base_new());
    struct evhttp *http = allocated(evhttp_new(server.base));
    evhttp_set_max_headers_size(http, MOST_HEADER_BYTES);
    evhttp_set_max_body_size(http, MOST_BODY_BYTES);
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_POST);
    evhttp_set_bevcb(http, connections_admit, &server.connections);
    evhttp_set_gencb(http, serve, &server);
    allocated(evhttp_bind_listener(
        http, allocated(evconnlistener_new(server.base, NULL, NULL, LEV_OPT_CLOSE_ON_EXEC, 0,
                                           listener->fd))));

    struct event *events[] = {
        event_new(server.base, ticker, EV_READ | EV_PERSIST, on_event, &server),
        evsignal_new(server.base, SIGINT, on_event, &server),
        evsignal_new(server.base, SIGTERM, on_event, &server),
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        event_add(allocated(events[i]), NULL);
    announce(&server, prints_json);
    event_base_dispatch(server.base);

    for (size_t i = 0; i < COUNT_OF(events); i++)
        event_free(events[i]);
    connections_sweep(&server.connections, NEVER);
    evhttp_free(http);
    event_base_free(server.base);
    close(ticker);
    buffer_free(&server.token);
    return server.status;
}
