#include "daemon/fleet/lobby.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/fleet/refusal.h"
#include "daemon/fleet/relay.h"
#include "daemon/fleet/wall.h"
#include "daemon/server/connection.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"

#define LONGEST_WAIT (10 * SECOND)
#define RETRY_MICROSECONDS 50000
#define MOST_DIALS 16

struct lobby {
    const struct standing *standing;
    struct service *service;
    uint32_t max_connections;
    struct listener *listener;
    struct event *retry;
    struct list guests; /* the oldest first */
    size_t guest_count;
    struct refusals refusals;

    struct relays relays;
    char token[TOKEN_BYTES]; /* of the leader that they go to */
    size_t failures;         /* of dials to it, which also picks the route */
    const char *failure;     /* of the latest dial, or NULL */
    bool is_pausing;         /* after a failure, until the next retry */
};

/* A client that waits. Nothing has been read from it, so it can go to any host. */
struct guest {
    struct list link;
    int descriptor;
    nanos since;
};

static int take_guest(struct lobby *lobby)
{
    struct guest *guest = CONTAINER_OF(list_take_first(&lobby->guests), struct guest, link);
    const int descriptor = guest->descriptor;
    lobby->guest_count--;
    free(guest);
    return descriptor;
}

static bool has_leader(const struct lobby *lobby)
{
    return !lobby->service && lobby->standing->routes.count > 0;
}

static void dial(struct lobby *lobby)
{
    const struct standing *standing = lobby->standing;
    const size_t most = lobby->failure ? 1 : MOST_DIALS;
    while (has_leader(lobby) && !lobby->is_pausing && lobby->relays.dialling < most &&
           lobby->relays.dialling < lobby->guest_count)
        relay_dial(&lobby->relays, &standing->routes.of[lobby->failures % standing->routes.count],
                   standing->leader.key);
}

static int on_dialled(void *context)
{
    struct lobby *lobby = context;
    lobby->failure = NULL;
    const int client = lobby->guest_count > 0 ? take_guest(lobby) : -1;
    dial(lobby);
    return client;
}

static void on_dial_failed(void *context, const char *cause)
{
    struct lobby *lobby = context;
    lobby->failure = cause;
    lobby->failures += !lobby->is_pausing;
    lobby->is_pausing = true;
}

static void explain(const struct lobby *lobby, struct fault *fault)
{
    const struct standing *standing = lobby->standing;
    const struct leader *leader = &standing->leader;
    const bool is_following = standing->role == ROLE_STANDBY && leader->epoch > 0;
    if (is_following && has_leader(lobby))
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot reach the active host %s at %s: %s; check the firewall and that host's "
                  "--listen and --advertise, or restart it to draw a new key",
                  leader->host, leader->address,
                  lobby->failure ? lobby->failure : "it does not answer");
    else if (standing->role != ROLE_ELECTED && standing->trouble.message[0])
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL, "%s", standing->trouble.message);
    else
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "no host is active yet: the database is slow to answer or to commit; try again");
}

static void refuse_overdue(struct lobby *lobby)
{
    struct refusals *refusals = &lobby->refusals;
    const bool is_troubled = lobby->standing->role == ROLE_TROUBLED;
    if (refusals->is_lasting && !is_troubled)
        refusal_finish_all(refusals);
    refusals->is_lasting = is_troubled;
    if (is_troubled)
        explain(lobby, &refusals->fault);

    /* A standby that has lost only the database can still forward. */
    const bool is_hopeless = is_troubled && (!has_leader(lobby) || lobby->failure);
    const nanos now = wall_boottime();
    while (lobby->guest_count > 0 &&
           (is_hopeless ||
            now - CONTAINER_OF(lobby->guests.next, struct guest, link)->since >= LONGEST_WAIT)) {
        explain(lobby, &refusals->fault);
        refusal_start(refusals, take_guest(lobby));
        if (!is_hopeless)
            log_message(LOG_WARNING, "a client has waited in vain: %s", refusals->fault.message);
    }
}

void lobby_reconsider(struct lobby *lobby)
{
    const char *token = lobby->standing->leader.token;
    if (strcmp(lobby->token, token) != 0) {
        memcpy(lobby->token, token, TOKEN_BYTES);
        relay_close_all(&lobby->relays);
        refusal_finish_all(&lobby->refusals);
        lobby->failures = 0;
        lobby->failure = NULL;
        lobby->is_pausing = false;
    }
    while (lobby->service && lobby->guest_count > 0)
        connection_open(lobby->relays.base, lobby->service, take_guest(lobby));
    refuse_overdue(lobby);
    dial(lobby);
    if ((lobby->guest_count > 0 || lobby->is_pausing) && !evtimer_pending(lobby->retry, NULL))
        event_add(lobby->retry, &(struct timeval){.tv_usec = RETRY_MICROSECONDS});
}

static void on_retry(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct lobby *lobby = context;
    lobby->is_pausing = false;
    lobby_reconsider(lobby);
}

static void on_client(void *context, int descriptor)
{
    struct lobby *lobby = context;
    const bool is_full =
        lobby->guest_count + lobby->refusals.count + lobby->relays.count - lobby->relays.dialling >=
        lobby->max_connections;
    struct guest *guest = is_full ? NULL : malloc(sizeof *guest);
    if (!guest) {
        struct fault fault;
        if (is_full)
            fault_set(&fault, FAULT_LIMIT, NULL,
                      "this host is at its limit of %" PRIu32
                      " connections; close some, or raise --max-connections",
                      lobby->max_connections);
        else
            (void)REFUSE_NO_MEMORY(&fault);
        connection_refuse(descriptor, &fault);
        return;
    }
    *guest = (struct guest){.descriptor = descriptor, .since = wall_boottime()};
    list_init(&guest->link);
    list_append(&lobby->guests, &guest->link);
    /* An old failure says nothing of this client's chances. */
    if (lobby->guest_count++ == 0 && !lobby->is_pausing)
        lobby->failure = NULL;
    lobby_reconsider(lobby);
}

void lobby_serve(struct lobby *lobby, struct service *service)
{
    lobby->service = service;
    lobby_reconsider(lobby);
}

struct lobby *lobby_new(struct event_base *base, SSL_CTX *context, int descriptor,
                        const struct standing *standing, uint32_t max_connections)
{
    struct lobby *lobby = malloc(sizeof *lobby);
    if (!lobby)
        return NULL;
    *lobby = (struct lobby){
        .standing = standing,
        .max_connections = max_connections,
        .listener = listener_new(base, descriptor, on_client, lobby),
        .retry = evtimer_new(base, on_retry, lobby),
        .refusals.base = base,
        .relays = {base, context, lobby, on_dialled, .note_failure = on_dial_failed},
    };
    list_init(&lobby->guests);
    refusal_init(&lobby->refusals);
    relay_init(&lobby->relays);
    if (lobby->listener && lobby->retry)
        return lobby;
    lobby_free(lobby);
    return NULL;
}

void lobby_free(struct lobby *lobby)
{
    if (!lobby)
        return;
    listener_free(lobby->listener);
    if (lobby->retry)
        event_free(lobby->retry);
    relay_close_all(&lobby->relays);
    refusal_finish_all(&lobby->refusals);
    while (lobby->guest_count > 0)
        close(take_guest(lobby));
    free(lobby);
}
