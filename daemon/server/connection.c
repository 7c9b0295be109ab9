#include "daemon/server/connection.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/rpc/output.h"
#include "daemon/rpc/session.h"
#include "daemon/server/log.h"
#include "daemon/server/machine.h"

/* Both events are edge-triggered: a session reads when its turn comes, which may be passes later.
 */
struct connection {
    int descriptor;
    struct event *readable;
    struct event *writable; /* added only while a write would block */
    struct session *session;
    gid_t *groups;
    /* A read that comes short has emptied the socket, though it may have left the end of input.
     * That is ruled out if no hang-up was reported and a write has since succeeded. The read that
     * would only say so is then spared, which is a quarter of a lone request's system calls. */
    bool was_emptied;
    bool is_known_empty;
};

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static ssize_t read_socket(void *context, char *bytes, size_t size)
{
    struct connection *connection = context;
    if (connection->is_known_empty)
        return TRANSPORT_WOULD_BLOCK;
    void *room = bytes;
    struct msghdr message = {.msg_iov = &(struct iovec){room, size}, .msg_iovlen = 1};
    const ssize_t count = recvmsg(connection->descriptor, &message, 0);
    /* Descriptors that are sent along cut a read short too. */
    connection->was_emptied = count > 0 && (size_t)count < size &&
                              !(message.msg_flags & MSG_CTRUNC) &&
                              !connection->session->has_hung_up;
    if (count > 0)
        return count;
    return count < 0 && would_block() ? TRANSPORT_WOULD_BLOCK : TRANSPORT_GONE;
}

static ssize_t write_socket(void *context, const struct iovec *vectors, int count)
{
    struct connection *connection = context;
    const struct msghdr message = {.msg_iov = (struct iovec *)vectors, .msg_iovlen = (size_t)count};
    const ssize_t written = sendmsg(connection->descriptor, &message, MSG_NOSIGNAL);
    connection->is_known_empty = connection->was_emptied && written >= 0;
    if (written >= 0)
        return written;
    if (would_block() && event_add(connection->writable, NULL) == 0)
        return TRANSPORT_WOULD_BLOCK;
    /* Whatever went wrong, the client must not be left waiting for what will not come. */
    shutdown(connection->descriptor, SHUT_RDWR);
    return TRANSPORT_GONE;
}

static void free_connection(struct connection *connection)
{
    if (connection->readable)
        event_free(connection->readable);
    if (connection->writable)
        event_free(connection->writable);
    free(connection->groups);
    free(connection);
}

static void close_socket(void *context)
{
    const int descriptor = ((struct connection *)context)->descriptor;
    free_connection(context);
    close(descriptor);
}

static void on_readable(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    struct connection *connection = context;
    connection->was_emptied = false;
    connection->is_known_empty = false;
    session_readable(connection->session, what & EV_CLOSED);
}

static void on_writable(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    output_writable(((struct connection *)context)->session);
}

static bool identify(struct connection *connection, struct peer *peer)
{
    struct ucred credentials;
    socklen_t size = sizeof credentials;
    if (getsockopt(connection->descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size) < 0)
        return false;
    *peer = (struct peer){
        .is_local = true, .pid = credentials.pid, .uid = credentials.uid, .gid = credentials.gid};

    /* Asked with no room, the kernel says how much it needs; one too old to know means none. */
    size = 0;
    if (getsockopt(connection->descriptor, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 ||
        errno != ERANGE)
        return true;
    connection->groups = malloc(size);
    peer->groups = connection->groups;
    peer->group_count = size / sizeof(gid_t);
    return connection->groups && getsockopt(connection->descriptor, SOL_SOCKET, SO_PEERGROUPS,
                                            connection->groups, &size) == 0;
}

/* All whom a user namespace leaves unmapped have one id, so that id says nothing of a peer. */
static bool check_mapping(struct connection *connection, struct peer *peer, struct fault *fault)
{
    static bool is_known;
    static uint32_t unmapped_uid;
    static uint32_t unmapped_gid;
    if (!is_known) {
        unmapped_uid = machine_unmapped_id("", "uid");
        unmapped_gid = machine_unmapped_id("", "gid");
        is_known = true;
    }
    if (peer->gid == unmapped_gid)
        peer->gid = NO_ID;
    for (size_t i = 0; i < peer->group_count; i++)
        if (connection->groups[i] == unmapped_gid)
            connection->groups[i] = NO_ID;
    return peer->uid != unmapped_uid ||
           REFUSE(fault, FAULT_DENIED, NULL,
                  "the daemon's user namespace shows every unmapped user as uid %u, so it cannot "
                  "tell who you are; connect as a user that it maps",
                  peer->uid);
}

static bool start(struct connection *connection, struct event_base *base, struct service *service,
                  struct fault *fault)
{
    static const struct transport transport = {read_socket, write_socket, close_socket};
    const int descriptor = connection->descriptor;
    struct peer peer;
    connection->readable = event_new(base, descriptor, EV_READ | EV_CLOSED | EV_ET | EV_PERSIST,
                                     on_readable, connection);
    connection->writable = event_new(base, descriptor, EV_WRITE | EV_ET, on_writable, connection);
    if (!connection->readable || !connection->writable || !identify(connection, &peer) ||
        event_add(connection->readable, NULL) < 0)
        return REFUSE_NO_MEMORY(fault);
    if (!service->options.only_space && !check_mapping(connection, &peer, fault))
        return false;
    connection->session = session_open(service, &peer, &transport, connection, fault);
    if (connection->session)
        log_message(LOG_DEBUG, "uid %u connected", peer.uid);
    return connection->session != NULL;
}

void connection_open(struct event_base *base, struct service *service, int descriptor)
{
    struct fault fault;
    struct connection *connection = calloc(1, sizeof *connection);
    if (connection) {
        connection->descriptor = descriptor;
        if (start(connection, base, service, &fault))
            return;
        free_connection(connection);
    } else {
        (void)REFUSE_NO_MEMORY(&fault);
    }
    connection_refuse(descriptor, &fault);
}

void connection_refuse(int descriptor, const struct fault *fault)
{
    struct buffer line = {0};
    encode_reply_head(&line, (struct text){0});
    encode_error(&line, fault);
    buffer_add_byte(&line, '\n');
    if (!line.failed)
        send(descriptor, line.bytes, line.length, MSG_NOSIGNAL | MSG_DONTWAIT);
    buffer_free(&line);
    close(descriptor);
    log_message(LOG_WARNING, "refused a connection: %s", fault->message);
}
