/* Each new client joins a line of waiters, and nothing is read from it there. It leaves the line in
 * one of three ways: it becomes a session of this host's own service, it is joined to a relay whose
 * handshake with the active host has succeeded, or it is refused with the reason. So a client is
 * never tied to a host that cannot be reached, and one that arrives in a takeover simply waits. */
#include "daemon/fleet/router.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/fleet/refusal.h"
#include "daemon/fleet/relay.h"
#include "daemon/server/connection.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"
#include "proto/moment.h"

#define LONGEST_WAIT (10 * SECOND)
#define RETRY_MICROSECONDS 50000
#define MOST_DIALS 16
#define WIND_DOWN_TIME (3 * SECOND)

struct router {
    const struct outlook *outlook;
    struct service *service;
    uint32_t max_connections;
    struct listener *listener;
    struct event *retry;
    struct list waiters; /* the oldest first */
    size_t waiter_count;
    struct refusals refusals;

    struct relays relays;
    char token[TOKEN_BYTES]; /* of the leader that they go to */
    size_t failures;         /* of dials to it, which also picks the route */
    const char *failure;     /* of the latest dial, or NULL */
    bool is_pausing;         /* after a failure, until the next retry */
    nanos wound_down_by;
};

/* A client that waits. Nothing has been read from it, so it can go to any host. */
struct waiter {
    struct list link;
    int descriptor;
    nanos since;
};

static int take_waiter(struct router *router)
{
    struct waiter *waiter = CONTAINER_OF(list_take_first(&router->waiters), struct waiter, link);
    const int descriptor = waiter->descriptor;
    router->waiter_count--;
    free(waiter);
    return descriptor;
}

static bool has_leader(const struct router *router)
{
    const struct outlook *outlook = router->outlook;
    return !router->service && outlook->routes.count > 0 && !outlook->leader.condition.trouble[0];
}

static void dial(struct router *router)
{
    const struct outlook *outlook = router->outlook;
    const size_t most = router->failure ? 1 : MOST_DIALS;
    while (has_leader(router) && !router->is_pausing && router->relays.dialling < most &&
           router->relays.dialling < router->waiter_count)
        relay_dial(&router->relays, &outlook->routes.of[router->failures % outlook->routes.count],
                   &outlook->leader);
}

static int on_dialled(void *context)
{
    struct router *router = context;
    router->failure = NULL;
    const int client = router->waiter_count > 0 ? take_waiter(router) : -1;
    dial(router);
    return client;
}

static void on_dial_failed(void *context, const char *cause)
{
    struct router *router = context;
    router->failure = cause;
    router->failures += !router->is_pausing;
    router->is_pausing = true;
}

/* Whether the active host keeps the seat but cannot save. */
static bool is_stalled(const struct outlook *outlook)
{
    return (outlook->role == ROLE_STANDBY || outlook->role == ROLE_ELECTED) &&
           outlook->leader.condition.trouble[0];
}

static void explain(const struct router *router, struct fault *fault)
{
    const struct outlook *outlook = router->outlook;
    const struct leader *leader = &outlook->leader;
    const bool is_following = outlook->role == ROLE_STANDBY && outlook->is_led;
    if (is_stalled(outlook))
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL, "the active host %s %s", leader->host,
                  leader->condition.trouble);
    else if ((is_following || outlook->role == ROLE_ELECTED) && !leader->condition.is_serving)
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "the elected host %s is still loading the timers: there are many, or the "
                  "database is slow to answer or to commit; try again",
                  leader->host);
    else if (is_following && has_leader(router))
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot reach the active host %s at %s: %s; check the firewall and that host's "
                  "--listen and --advertise",
                  leader->host, leader->address,
                  router->failure ? router->failure : "it does not answer");
    else if (outlook->role != ROLE_ELECTED && outlook->trouble.message[0])
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL, "%s", outlook->trouble.message);
    else
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "no host is active yet: the database is slow to answer or to commit; try again");
}

static void refuse_overdue(struct router *router)
{
    struct refusals *refusals = &router->refusals;
    const bool is_troubled = router->outlook->role == ROLE_TROUBLED || is_stalled(router->outlook);
    if (refusals->is_lasting && !is_troubled)
        refusal_finish_all(refusals);
    refusals->is_lasting = is_troubled;
    if (is_troubled)
        explain(router, &refusals->fault);

    /* A standby that has lost only the database can still forward. */
    const bool is_hopeless = is_troubled && (!has_leader(router) || router->failure);
    const nanos now = moment_on(CLOCK_BOOTTIME);
    while (router->waiter_count > 0 &&
           (is_hopeless ||
            now - CONTAINER_OF(router->waiters.next, struct waiter, link)->since >= LONGEST_WAIT)) {
        explain(router, &refusals->fault);
        refusal_start(refusals, take_waiter(router));
        if (!is_hopeless)
            log_message(LOG_WARNING, "a client has waited in vain: %s", refusals->fault.message);
    }
}

static void route(struct router *router)
{
    const char *token = router->outlook->leader.token;
    if (strcmp(router->token, token) != 0) {
        memcpy(router->token, token, TOKEN_BYTES);
        relay_close_all(&router->relays);
        refusal_finish_all(&router->refusals);
        router->failures = 0;
        router->failure = NULL;
        router->is_pausing = false;
    }
    while (router->service && router->waiter_count > 0)
        connection_open(router->relays.base, router->service, take_waiter(router));
    refuse_overdue(router);
    dial(router);
    if ((router->waiter_count > 0 || router->is_pausing || router->wound_down_by) &&
        !evtimer_pending(router->retry, NULL))
        event_add(router->retry, &(struct timeval){.tv_usec = RETRY_MICROSECONDS});
}

static void on_retry(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct router *router = context;
    router->is_pausing = false;
    route(router);
}

static void on_client(void *context, int descriptor)
{
    struct router *router = context;
    const bool is_full = router->waiter_count + router->refusals.count + router->relays.count -
                             router->relays.dialling >=
                         router->max_connections;
    struct waiter *waiter = is_full ? NULL : malloc(sizeof *waiter);
    if (!waiter) {
        struct fault fault;
        if (is_full)
            fault_set(&fault, FAULT_LIMIT, NULL,
                      "this host is at its limit of %" PRIu32
                      " connections; close some, or raise --max-connections",
                      router->max_connections);
        else
            (void)REFUSE_NO_MEMORY(&fault);
        connection_refuse(descriptor, &fault);
        return;
    }
    *waiter = (struct waiter){.descriptor = descriptor, .since = moment_on(CLOCK_BOOTTIME)};
    list_init(&waiter->link);
    list_append(&router->waiters, &waiter->link);
    /* An old failure says nothing of this client's chances. */
    if (router->waiter_count++ == 0 && !router->is_pausing)
        router->failure = NULL;
    route(router);
}

void router_reconsider(struct router *router, struct service *service)
{
    router->service = service;
    route(router);
}

void router_wind_down(struct router *router)
{
    listener_free(router->listener);
    router->listener = NULL;
    router->wound_down_by = moment_on(CLOCK_BOOTTIME) + WIND_DOWN_TIME;
    relay_wind_down(&router->relays);
    route(router);
}

bool router_has_wound_down(const struct router *router)
{
    return router->relays.count == 0 || moment_on(CLOCK_BOOTTIME) >= router->wound_down_by;
}

struct router *router_new(struct event_base *base, const struct tls_self *tls, int descriptor,
                          const struct outlook *outlook, uint32_t max_connections)
{
    struct router *router = malloc(sizeof *router);
    if (!router)
        return NULL;
    *router = (struct router){
        .outlook = outlook,
        .max_connections = max_connections,
        .listener = listener_new(base, descriptor, on_client, router),
        .retry = evtimer_new(base, on_retry, router),
        .refusals.base = base,
        .relays = {base, tls, router, on_dialled, .note_failure = on_dial_failed},
    };
    list_init(&router->waiters);
    list_init(&router->refusals.all);
    list_init(&router->relays.all);
    if (router->listener && router->retry)
        return router;
    router_free(router);
    return NULL;
}

void router_free(struct router *router)
{
    if (!router)
        return;
    listener_free(router->listener);
    if (router->retry)
        event_free(router->retry);
    relay_close_all(&router->relays);
    refusal_finish_all(&router->refusals);
    while (router->waiter_count > 0)
        close(take_waiter(router));
    free(router);
}
