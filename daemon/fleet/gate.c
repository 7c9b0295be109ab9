#include "daemon/fleet/gate.h"

#include <stdlib.h>
#include <unistd.h>

#include "daemon/rpc/output.h"
#include "daemon/rpc/wire/encode.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"

#define MOST_HANDSHAKES 256

struct gate {
    struct event_base *base;
    SSL_CTX *context;
    struct service *service;
    const unsigned char *key;
    struct listener *listener;
    struct list handshakes; /* the oldest first */
    size_t handshake_count;
};

struct visitor {
    struct tls tls;
    struct session *session;
    /* Until the handshake is done: */
    struct gate *gate;
    struct list link;
    struct event *expiry;
};

/* A worker on a host that we have lost may still be at its job. */
static ssize_t translate(const struct visitor *visitor, ssize_t count)
{
    if (count == TLS_BROKEN)
        session_lose_link(visitor->session);
    return count >= 0 ? count : count == TLS_WOULD_BLOCK ? TRANSPORT_WOULD_BLOCK : TRANSPORT_GONE;
}

static ssize_t read_visitor(void *context, char *bytes, size_t size)
{
    struct visitor *visitor = context;
    return translate(visitor, tls_read(&visitor->tls, bytes, size));
}

static ssize_t write_visitor(void *context, const struct iovec *vectors, int count)
{
    struct visitor *visitor = context;
    ssize_t total = 0;
    for (const struct iovec *vector = vectors; vector < vectors + count; vector++) {
        for (size_t done = 0; done < vector->iov_len;) {
            const ssize_t written =
                tls_write(&visitor->tls, (char *)vector->iov_base + done, vector->iov_len - done);
            if (written < 0)
                return total > 0 ? total : translate(visitor, written);
            done += (size_t)written;
            total += written;
        }
    }
    return total;
}

static void close_visitor(void *context)
{
    struct visitor *visitor = context;
    tls_close(&visitor->tls);
    free(visitor);
}

static void on_socket(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct visitor *visitor = context;
    if ((what & EV_TIMEOUT) && tls_check_link(&visitor->tls))
        what = EV_READ | EV_WRITE;
    if (what & EV_READ)
        session_readable(visitor->session, what & EV_CLOSED);
    if ((what & EV_WRITE) && visitor->session->is_write_blocked)
        output_writable(visitor->session);
}

static void end_handshake(struct visitor *visitor)
{
    list_remove(&visitor->link);
    visitor->gate->handshake_count--;
    if (visitor->expiry)
        event_free(visitor->expiry);
}

static void turn_away(struct visitor *visitor)
{
    end_handshake(visitor);
    close_visitor(visitor);
}

static void admit(struct visitor *visitor)
{
    static const struct transport transport = {read_visitor, write_visitor, close_visitor};
    const struct gate *gate = visitor->gate;
    struct fault fault;
    end_handshake(visitor);
    if (tls_watch(&visitor->tls, gate->base, SECOND, on_socket, visitor))
        visitor->session =
            session_open(gate->service, &(struct peer){0}, &transport, visitor, &fault);
    else
        (void)REFUSE_NO_MEMORY(&fault);
    if (visitor->session)
        return;
    struct buffer line = {0};
    encode_reply_head(&line, (struct text){0});
    encode_error(&line, &fault);
    buffer_add_byte(&line, '\n');
    if (!line.failed)
        tls_write(&visitor->tls, line.bytes, line.length);
    buffer_free(&line);
    log_message(LOG_WARNING, "refused a connection from a standby: %s", fault.message);
    close_visitor(visitor);
}

static void on_handshake(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct visitor *visitor = context;
    const int outcome = what & EV_TIMEOUT ? TLS_BROKEN : tls_shake_hands(&visitor->tls);
    if (outcome == 0) {
        admit(visitor);
    } else if (outcome != TLS_WOULD_BLOCK) {
        log_message(LOG_INFO, "turned away a connection from the network: %s",
                    visitor->tls.failure ? visitor->tls.failure : "its handshake took too long");
        turn_away(visitor);
    }
}

/* The oldest makes way, so that idle connections cannot keep the standbys out. */
static void on_connection(void *context, int descriptor)
{
    static const struct timeval patience = {.tv_sec = TLS_HANDSHAKE_TIME / SECOND};
    struct gate *gate = context;
    if (gate->handshake_count == MOST_HANDSHAKES)
        turn_away(CONTAINER_OF(gate->handshakes.next, struct visitor, link));
    struct visitor *visitor = calloc(1, sizeof *visitor);
    if (!visitor) {
        close(descriptor);
        return;
    }
    visitor->gate = gate;
    list_init(&visitor->link);
    list_append(&gate->handshakes, &visitor->link);
    gate->handshake_count++;
    visitor->expiry = evtimer_new(gate->base, on_handshake, visitor);
    if (!tls_open(&visitor->tls, gate->context, descriptor, gate->key, true) || !visitor->expiry ||
        event_add(visitor->expiry, &patience) < 0 ||
        !tls_watch(&visitor->tls, gate->base, TLS_HANDSHAKE_TIME, on_handshake, visitor))
        turn_away(visitor);
}

struct gate *gate_new(struct event_base *base, SSL_CTX *context, struct service *service,
                      int descriptor, const unsigned char *key)
{
    struct gate *gate = malloc(sizeof *gate);
    if (!gate)
        return NULL;
    *gate = (struct gate){.base = base, .context = context, .service = service, .key = key};
    list_init(&gate->handshakes);
    gate->listener = listener_new(base, descriptor, on_connection, gate);
    if (gate->listener)
        return gate;
    free(gate);
    return NULL;
}

void gate_free(struct gate *gate)
{
    if (!gate)
        return;
    listener_free(gate->listener);
    while (!list_is_empty(&gate->handshakes))
        turn_away(CONTAINER_OF(list_take_first(&gate->handshakes), struct visitor, link));
    free(gate);
}
