/* A connection carries one request. evhttp says when one begins, by asking for its stream, but not
 * when it ends. So each stream is kept here with a reference of our own, and it has ended once
 * evhttp has freed it, which clears its callbacks. When there is no room, the connection that is
 * nearest its deadline gives way, so that idle ones cannot lock the page's owner out. */
#include "client/web/connections.h"

#include <event2/buffer.h>
#include <event2/event.h>

#include "client/common/format.h"
#include "client/common/output.h"

#define TIME_TO_ASK (5 * SECOND)
#define TIME_TO_READ (60 * SECOND)

static const char guard_headers[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

/* evhttp writes a reply's status line by itself, but "100 Continue" with its empty line. */
static void guard_reply(struct evbuffer *output, const struct evbuffer_cb_info *change,
                        void *context)
{
    struct connection *connection = context;
    if (change->n_added == 0 || evbuffer_search(output, "\r\n\r\n", 4, NULL).pos ==
                                    (ev_ssize_t)evbuffer_get_length(output) - 4)
        return;
    evbuffer_remove_cb(output, guard_reply, connection);
    evbuffer_add(output, guard_headers, strlen(guard_headers));
    connection->deadline = moment_on(CLOCK_MONOTONIC) + TIME_TO_READ;
}

static bool is_open(const struct connection *connection)
{
    bufferevent_event_cb on_event = NULL;
    if (connection->stream)
        bufferevent_getcb(connection->stream, NULL, NULL, &on_event, NULL);
    return on_event != NULL;
}

static void release(struct connection *connection)
{
    if (!connection->stream)
        return;
    evbuffer_remove_cb(bufferevent_get_output(connection->stream), guard_reply, connection);
    if (is_open(connection))
        bufferevent_trigger_event(connection->stream, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
    bufferevent_decref(connection->stream);
    *connection = (struct connection){0};
}

void connections_sweep(struct connections *connections, nanos now)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++)
        if (!is_open(&connections->places[i]) || connections->places[i].deadline <= now)
            release(&connections->places[i]);
}

struct bufferevent *connections_admit(struct event_base *base, void *context)
{
    struct connections *connections = context;
    connections_sweep(connections, 0);
    struct connection *place = &connections->places[0];
    for (size_t i = 1; i < MOST_CONNECTIONS; i++)
        if (connections->places[i].deadline < place->deadline)
            place = &connections->places[i];
    release(place);

    place->stream = allocated(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
    place->deadline = moment_on(CLOCK_MONOTONIC) + TIME_TO_ASK;
    bufferevent_incref(place->stream);
    /* evhttp reads on while it replies, and would keep all of that. */
    bufferevent_setwatermark(place->stream, EV_READ, 0, (size_t)64 * 1024);
    allocated(evbuffer_add_cb(bufferevent_get_output(place->stream), guard_reply, place));
    return place->stream;
}
