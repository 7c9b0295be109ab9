#include "daemon/fleet/relay.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/protocol.h"

/* The most that a TLS record holds. */
#define CHUNK_BYTES (16 * KIB)
#define CHUNKS_IN_A_ROW 16

/* One direction. More is read only once the chunk has been written, so the reader sets the pace. */
struct flow {
    size_t start;
    size_t end;
    bool is_readable;
    bool has_ended;
    char chunk[CHUNK_BYTES];
};

struct relay {
    struct relays *relays;
    struct list link;
    struct tls tls;
    int client; /* -1 while dialling */
    struct event *client_event;
    struct event *resumption;
    bool has_finished; /* the active host has been told that the requests have ended */
    bool is_in_line;   /* the latest request has not been read to its end */
    struct flow requests;
    struct flow replies;
};

enum motion {
    MOTION_NONE,
    MOTION_SOME,
    MOTION_OVER,
};

static void close_relay(struct relay *relay)
{
    list_remove(&relay->link);
    relay->relays->count--;
    relay->relays->dialling -= relay->client < 0;
    tls_close(&relay->tls);
    if (relay->client_event)
        event_free(relay->client_event);
    if (relay->resumption)
        event_free(relay->resumption);
    if (relay->client >= 0)
        close(relay->client);
    free(relay);
}

/* A failure to send ends nothing by itself: replies may still be there to be read. */
static enum motion move_requests(struct relay *relay)
{
    struct flow *flow = &relay->requests;
    if (flow->start == flow->end && flow->is_readable && !flow->has_ended) {
        const ssize_t count = recv(relay->client, flow->chunk, CHUNK_BYTES, 0);
        flow->is_readable = count >= 0 || errno != EAGAIN;
        flow->has_ended = count <= 0 && flow->is_readable;
        flow->start = 0;
        flow->end = count > 0 ? (size_t)count : 0;
        if (count > 0)
            relay->is_in_line = flow->chunk[count - 1] != '\n';
    }
    if (flow->start == flow->end && relay->relays->is_winding_down && !flow->is_readable &&
        !relay->is_in_line && !flow->has_ended) {
        *flow = (struct flow){.end = 1, .has_ended = true, .chunk = {TLS_FAREWELL}};
        relay->has_finished = true;
    }
    if (flow->start == flow->end) {
        if (flow->has_ended && !relay->has_finished)
            relay->has_finished = tls_finish(&relay->tls) != TLS_WOULD_BLOCK;
        return MOTION_NONE;
    }
    const ssize_t count =
        tls_write(&relay->tls, flow->chunk + flow->start, flow->end - flow->start);
    if (count < 0)
        return MOTION_NONE;
    flow->start += (size_t)count;
    return MOTION_SOME;
}

static enum motion move_replies(struct relay *relay)
{
    struct flow *flow = &relay->replies;
    if (flow->start == flow->end) {
        if (!flow->is_readable && !relay->tls.failure)
            return MOTION_NONE;
        const ssize_t count = tls_read(&relay->tls, flow->chunk, CHUNK_BYTES);
        flow->is_readable = count != TLS_WOULD_BLOCK;
        if (count < 0)
            return flow->is_readable ? MOTION_OVER : MOTION_NONE;
        flow->start = 0;
        flow->end = (size_t)count;
    }
    const ssize_t count =
        send(relay->client, flow->chunk + flow->start, flow->end - flow->start, MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN)
        return MOTION_NONE;
    /* The requests of a client that no longer reads still count. */
    flow->start = count < 0 ? flow->end : flow->start + (size_t)count;
    return MOTION_SOME;
}

static void on_socket(evutil_socket_t descriptor, short what, void *context)
{
    struct relay *relay = context;
    if (what & EV_READ)
        (descriptor == relay->client ? &relay->requests : &relay->replies)->is_readable = true;
    if (what & EV_TIMEOUT)
        tls_check_link(&relay->tls);
    for (int i = 0; i < CHUNKS_IN_A_ROW; i++) {
        const enum motion requests = move_requests(relay);
        const enum motion replies = move_replies(relay);
        if (replies == MOTION_OVER)
            close_relay(relay);
        if (replies == MOTION_OVER || (requests == MOTION_NONE && replies == MOTION_NONE))
            return;
    }
    /* The rest comes once the loop has looked at the other sockets. */
    if (event_add(relay->resumption, &(struct timeval){0}) < 0)
        close_relay(relay);
}

static void fail(struct relay *relay, const char *cause)
{
    const struct relays *relays = relay->relays;
    close_relay(relay);
    relays->note_failure(relays->owner, cause);
}

static void join_client(struct relay *relay)
{
    struct relays *relays = relay->relays;
    relays->dialling--;
    relay->client = relays->take_client(relays->owner);
    if (relay->client < 0) {
        relays->dialling++;
        close_relay(relay);
        return;
    }
    relay->requests.is_readable = relay->replies.is_readable = true;
    relay->client_event = event_new(relays->base, relay->client,
                                    EV_READ | EV_WRITE | EV_ET | EV_PERSIST, on_socket, relay);
    relay->resumption = evtimer_new(relays->base, on_socket, relay);
    if (!relay->client_event || !relay->resumption || event_add(relay->client_event, NULL) < 0 ||
        !tls_watch(&relay->tls, relays->base, SECOND, on_socket, relay))
        close_relay(relay);
}

static void on_handshake(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct relay *relay = context;
    const int outcome = what & EV_TIMEOUT ? TLS_BROKEN : tls_shake_hands(&relay->tls);
    if (outcome == 0)
        join_client(relay);
    else if (outcome != TLS_WOULD_BLOCK)
        fail(relay, relay->tls.failure ? relay->tls.failure : "it does not answer");
}

void relay_dial(struct relays *relays, const struct route *route, const struct leader *leader)
{
    struct relay *relay = calloc(1, sizeof *relay);
    if (!relay) {
        relays->note_failure(relays->owner, strerror(ENOMEM));
        return;
    }
    relay->relays = relays;
    relay->client = -1;
    list_init(&relay->link);
    list_append(&relays->all, &relay->link);
    relays->count++;
    relays->dialling++;
    if (!tls_dial(&relay->tls, relays->tls, route, leader->key, leader->token) ||
        !tls_watch(&relay->tls, relays->base, TLS_HANDSHAKE_TIME, on_handshake, relay))
        fail(relay, relay->tls.failure ? relay->tls.failure : strerror(errno));
}

void relay_wind_down(struct relays *relays)
{
    relays->is_winding_down = true;
    LIST_FOR_EACH (link, &relays->all) {
        const struct relay *relay = CONTAINER_OF(link, struct relay, link);
        if (relay->client >= 0)
            event_active(relay->client_event, EV_READ, 0);
    }
}

void relay_close_all(struct relays *relays)
{
    while (!list_is_empty(&relays->all))
        close_relay(CONTAINER_OF(list_take_first(&relays->all), struct relay, link));
}
