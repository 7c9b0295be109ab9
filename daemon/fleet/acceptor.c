#include "daemon/fleet/acceptor.h"

#include <stdlib.h>
#include <unistd.h>

#include "daemon/rpc/output.h"
#include "daemon/rpc/wire/encode.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"
#include "proto/moment.h"

#define MOST_HANDSHAKES 256
/* A caller is through as soon as it has our answer, and then sends its client's requests. So once
 * we have answered, we wait far longer than it does, or a slow one would lose those. */
#define ANSWERED_PATIENCE (10 * TLS_HANDSHAKE_TIME)
/* Strangers must not be able to make this host flood the database. */
#define SHORTEST_REFRESH (100 * MILLISECOND)

struct acceptor {
    struct event_base *base;
    const struct tls_self *tls;
    const struct outlook *outlook;
    struct election *election;
    nanos next_refresh;
    struct service *service;
    int descriptor;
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
    bool is_asking;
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
    const ssize_t count = tls_read(&inbound->tls, bytes, size);
    return translate(inbound, count == 1 && bytes[0] == TLS_FAREWELL ? TLS_BROKEN : count);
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

static bool is_probe(const struct inbound *inbound)
{
    return strcmp(inbound->tls.purpose, TLS_PROBE) == 0;
}

static bool is_member(const struct inbound *inbound)
{
    return roster_find(&inbound->acceptor->outlook->roster, inbound->tls.peer) != NULL;
}

static bool can_be_served(const struct inbound *inbound)
{
    const struct acceptor *acceptor = inbound->acceptor;
    return acceptor->service && strcmp(inbound->tls.purpose, acceptor->outlook->leader.token) == 0;
}

/* As tls_shake_hands, but one that asks is admitted if it may be, and otherwise waits. */
static int shake_hands(struct inbound *inbound)
{
    struct acceptor *acceptor = inbound->acceptor;
    if (!inbound->is_asking) {
        const int outcome = tls_shake_hands(&inbound->tls);
        if (outcome != TLS_ASKING)
            return outcome;
        if (!is_member(inbound) && moment_on(CLOCK_BOOTTIME) >= acceptor->next_refresh) {
            acceptor->next_refresh = moment_on(CLOCK_BOOTTIME) + SHORTEST_REFRESH;
            election_beat(acceptor->election, NULL);
        }
    }
    inbound->tls.is_admitted = is_member(inbound) && (is_probe(inbound) || can_be_served(inbound));
    inbound->is_asking = !inbound->tls.is_admitted;
    if (inbound->is_asking)
        return TLS_WOULD_BLOCK;
    event_add(inbound->expiry, &(struct timeval){.tv_sec = ANSWERED_PATIENCE / SECOND});
    return tls_shake_hands(&inbound->tls);
}

static void on_handshake(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct inbound *inbound = context;
    const int outcome = what & EV_TIMEOUT ? TLS_BROKEN : shake_hands(inbound);
    if (outcome == TLS_WOULD_BLOCK)
        return;
    if (outcome == 0 && can_be_served(inbound)) {
        admit(inbound);
        return;
    }
    if (outcome != 0 && !(inbound->is_asking && is_member(inbound)))
        log_message(LOG_INFO, "turned away a connection from the network: %s",
                    inbound->tls.failure ? inbound->tls.failure
                    : inbound->is_asking ? "its key is not a member's"
                                         : "its handshake took too long");
    turn_away(inbound);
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
    if (!tls_accept(&inbound->tls, acceptor->tls, descriptor) || !inbound->expiry ||
        event_add(inbound->expiry, &patience) < 0 ||
        !tls_watch(&inbound->tls, acceptor->base, ANSWERED_PATIENCE, on_handshake, inbound))
        turn_away(inbound);
}

struct acceptor *acceptor_new(struct event_base *base, const struct tls_self *tls,
                              const struct outlook *outlook, struct election *election)
{
    struct acceptor *acceptor = malloc(sizeof *acceptor);
    if (!acceptor)
        return NULL;
    *acceptor = (struct acceptor){base, tls, outlook, election, .descriptor = -1};
    list_init(&acceptor->handshakes);
    return acceptor;
}

static void stop_listening(struct acceptor *acceptor)
{
    listener_free(acceptor->listener);
    if (acceptor->descriptor >= 0)
        close(acceptor->descriptor);
}

bool acceptor_listen(struct acceptor *acceptor, int descriptor)
{
    stop_listening(acceptor);
    acceptor->descriptor = descriptor;
    acceptor->listener = listener_new(acceptor->base, descriptor, on_connection, acceptor);
    return acceptor->listener != NULL;
}

void acceptor_reconsider(struct acceptor *acceptor, struct service *service)
{
    acceptor->service = service;
    LIST_FOR_EACH (link, &acceptor->handshakes) {
        const struct inbound *inbound = CONTAINER_OF(link, struct inbound, link);
        if (inbound->is_asking)
            event_active(inbound->tls.event, EV_READ, 0);
    }
}

void acceptor_free(struct acceptor *acceptor)
{
    if (!acceptor)
        return;
    stop_listening(acceptor);
    while (!list_is_empty(&acceptor->handshakes))
        turn_away(CONTAINER_OF(list_take_first(&acceptor->handshakes), struct inbound, link));
    free(acceptor);
}
