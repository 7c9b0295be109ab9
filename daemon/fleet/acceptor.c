#include "daemon/fleet/acceptor.h"

#include <stdlib.h>
#include <unistd.h>

#include "daemon/rpc/output.h"
#include "daemon/rpc/wire/encode.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"

#define MOST_HANDSHAKES 256

struct acceptor {
    struct event_base *base;
    SSL_CTX *context;
    struct service *service;
    const unsigned char *key;
    struct listener *listener;
    struct list handshakes; /* the oldest first */
    size_t handshake_count;
};

struct inbound {
    struct tls tls;
    struct session *session;
    /* Until the handshake is done: */
    struct acceptor *acceptor;
    struct list link;
    struct event *expiry;
};

/* A worker on a host that we have lost may still be at its job. */
static ssize_t translate(const struct inbound *inbound, ssize_t count)
{
    if (count == TLS_BROKEN)
        session_lose_link(inbound->session);
    return count >= 0 ? count : count == TLS_WOULD_BLOCK ? TRANSPORT_WOULD_BLOCK : TRANSPORT_GONE;
}

static ssize_t read_inbound(void *context, char *bytes, size_t size)
{
    struct inbound *inbound = context;
    return translate(inbound, tls_read(&inbound->tls, bytes, size));
}

static ssize_t write_inbound(void *context, const struct iovec *vectors, int count)
{
    struct inbound *inbound = context;
    ssize_t total = 0;
    for (const struct iovec *vector = vectors; vector < vectors + count; vector++) {
        for (size_t done = 0; done < vector->iov_len;) {
            const ssize_t written =
                tls_write(&inbound->tls, (char *)vector->iov_base + done, vector->iov_len - done);
            if (written < 0)
                return total > 0 ? total : translate(inbound, written);
            done += (size_t)written;
            total += written;
        }
    }
    return total;
}

static void close_inbound(void *context)
{
    struct inbound *inbound = context;
    tls_close(&inbound->tls);
    free(inbound);
}

static void on_socket(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct inbound *inbound = context;
    if ((what & EV_TIMEOUT) && tls_check_link(&inbound->tls))
        what = EV_READ | EV_WRITE;
    if (what & EV_READ)
        session_readable(inbound->session, what & EV_CLOSED);
    if ((what & EV_WRITE) && inbound->session->is_write_blocked)
        output_writable(inbound->session);
}

static void end_handshake(struct inbound *inbound)
{
    list_remove(&inbound->link);
    inbound->acceptor->handshake_count--;
    if (inbound->expiry)
        event_free(inbound->expiry);
}

static void turn_away(struct inbound *inbound)
{
    end_handshake(inbound);
    close_inbound(inbound);
}

static void admit(struct inbound *inbound)
{
    static const struct transport transport = {read_inbound, write_inbound, close_inbound};
    const struct acceptor *acceptor = inbound->acceptor;
    struct fault fault;
    end_handshake(inbound);
    if (tls_watch(&inbound->tls, acceptor->base, SECOND, on_socket, inbound))
        inbound->session =
            session_open(acceptor->service, &(struct peer){0}, &transport, inbound, &fault);
    else
        (void)REFUSE_NO_MEMORY(&fault);
    if (inbound->session)
        return;
    struct buffer line = {0};
    encode_reply_head(&line, (struct text){0});
    encode_error(&line, &fault);
    buffer_add_byte(&line, '\n');
    if (!line.failed)
        tls_write(&inbound->tls, line.bytes, line.length);
    buffer_free(&line);
    log_message(LOG_WARNING, "refused a connection from a standby: %s", fault.message);
    close_inbound(inbound);
}

static void on_handshake(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct inbound *inbound = context;
    const int outcome = what & EV_TIMEOUT ? TLS_BROKEN : tls_shake_hands(&inbound->tls);
    if (outcome == 0) {
        admit(inbound);
    } else if (outcome != TLS_WOULD_BLOCK) {
        log_message(LOG_INFO, "turned away a connection from the network: %s",
                    inbound->tls.failure ? inbound->tls.failure : "its handshake took too long");
        turn_away(inbound);
    }
}

/* The oldest makes way, so that idle connections cannot keep the standbys out. */
static void on_connection(void *context, int descriptor)
{
    static const struct timeval patience = {.tv_sec = TLS_HANDSHAKE_TIME / SECOND};
    struct acceptor *acceptor = context;
    if (acceptor->handshake_count == MOST_HANDSHAKES)
        turn_away(CONTAINER_OF(acceptor->handshakes.next, struct inbound, link));
    struct inbound *inbound = calloc(1, sizeof *inbound);
    if (!inbound) {
        close(descriptor);
        return;
    }
    inbound->acceptor = acceptor;
    list_init(&inbound->link);
    list_append(&acceptor->handshakes, &inbound->link);
    acceptor->handshake_count++;
    inbound->expiry = evtimer_new(acceptor->base, on_handshake, inbound);
    if (!tls_open(&inbound->tls, acceptor->context, descriptor, acceptor->key, true) ||
        !inbound->expiry || event_add(inbound->expiry, &patience) < 0 ||
        !tls_watch(&inbound->tls, acceptor->base, TLS_HANDSHAKE_TIME, on_handshake, inbound))
        turn_away(inbound);
}

struct acceptor *acceptor_new(struct event_base *base, SSL_CTX *context, struct service *service,
                              int descriptor, const unsigned char *key)
{
    struct acceptor *acceptor = malloc(sizeof *acceptor);
    if (!acceptor)
        return NULL;
    *acceptor = (struct acceptor){.base = base, .context = context, .service = service, .key = key};
    list_init(&acceptor->handshakes);
    acceptor->listener = listener_new(base, descriptor, on_connection, acceptor);
    if (acceptor->listener)
        return acceptor;
    free(acceptor);
    return NULL;
}

void acceptor_free(struct acceptor *acceptor)
{
    if (!acceptor)
        return;
    listener_free(acceptor->listener);
    while (!list_is_empty(&acceptor->handshakes))
        turn_away(CONTAINER_OF(list_take_first(&acceptor->handshakes), struct inbound, link));
    free(acceptor);
}
