/* timerd-fleet: follows the election, and has a tenure for as long as this host holds the seat.
 *
 * Before every pass of the loop, the tenure is checked against the latest outlook, so nothing is
 * served once another host could be active. Its service is offered to the router, for this host's
 * clients, and to the acceptor, for those of the others. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "daemon/fleet/acceptor.h"
#include "daemon/fleet/router.h"
#include "daemon/fleet/tenure.h"
#include "daemon/server/endpoint.h"
#include "daemon/server/log.h"
#include "daemon/server/process.h"
#include "proto/moment.h"

#define EXIT_USAGE 2
/* With a look for requests in between, an idle host makes fewer than five queries a second. */
#define HEARTBEAT_INTERVAL (440 * MILLISECOND)
#define FEWEST_HEARTBEATS 5 /* in --takeover-after */

struct host {
    struct settings settings;
    struct outlook outlook;
    struct tenure_surroundings around;
    struct endpoint endpoint;
    struct tls_self tls;
    struct router *router;
    struct acceptor *acceptor;
    struct election *election;
    struct event *news;
    struct event *pulse;
    bool is_off_beat;

    struct tenure *tenure;   /* NULL unless it is elected */
    struct leader claim;     /* of the latest tenure */
    struct service *service; /* the tenure's, while it is on offer */
    bool has_served;
    bool has_resigned;    /* and the tenure ends as soon as its loader does */
    struct fault account; /* what was last said of this host's state */
};

/* Logs the state once, however long it lasts, and shows it in systemctl status. */
static void announce(struct host *host, int priority, const struct fault *state)
{
    if (strcmp(host->account.message, state->message) == 0)
        return;
    host->account = *state;
    if (priority == LOG_ERR)
        log_message(LOG_ERR, "%s", state->message);
    else if (priority == LOG_INFO)
        log_message(LOG_INFO, "this host is %s", state->message);
    sd_notifyf(0, "READY=1\nSTATUS=%s", state->message);
}

static void announce_outlook(struct host *host)
{
    const struct outlook *outlook = &host->outlook;
    const struct leader *leader = &outlook->leader;
    struct fault state;
    if (outlook->role == ROLE_TROUBLED) {
        announce(host, LOG_ERR, &outlook->trouble);
    } else if (outlook->role == ROLE_STANDBY && outlook->is_led) {
        fault_set(&state, FAULT_BUSY, NULL, "a standby for %s at %s, in epoch %" PRId64,
                  leader->host, leader->address, leader->epoch);
        announce(host, LOG_INFO, &state);
    }
}

static void offer(struct host *host, struct service *service)
{
    host->service = service;
    router_reconsider(host->router, service);
    acceptor_reconsider(host->acceptor, service);
}

static void on_news(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct host *host = context;
    election_read(host->election, &host->outlook);
    announce_outlook(host);
    const int listener = election_take_listener(host->election);
    if (listener >= 0 && !acceptor_listen(host->acceptor, listener))
        log_message(LOG_ERR, "cannot accept connections from other hosts: %s", strerror(errno));
    offer(host, host->service);
    if (host->tenure && host->outlook.requests.are_waiting)
        tenure_look_for_requests(host->tenure);
}

/* A heartbeat also says whether requests wait, so the pulse looks for them only in between. */
static void on_pulse(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct host *host = context;
    if (host->is_off_beat)
        tenure_look_for_requests(host->tenure);
    else
        election_beat(host->election, tenure_condition(host->tenure));
    host->is_off_beat = !host->is_off_beat;
}

static void reload(void *context)
{
    const struct host *host = context;
    log_message(LOG_INFO, "SIGHUP: reading time zones again");
    if (host->tenure)
        tenure_refresh_zones(host->tenure);
}

static void begin_tenure(struct host *host)
{
    const nanos interval =
        nanos_min(HEARTBEAT_INTERVAL, host->settings.takeover_after / FEWEST_HEARTBEATS);
    host->claim = host->outlook.leader;
    struct fault fault;
    host->tenure = tenure_begin(&host->around, &fault);
    if (host->tenure)
        event_add(host->pulse, &(struct timeval){0, (suseconds_t)(interval / 2 / MICROSECOND)});
    else
        election_resign(host->election, &host->claim, &fault, true);
}

static void resign(struct host *host, const struct fault *trouble)
{
    log_message(LOG_WARNING, "this host steps down: %s", trouble->message);
    event_del(host->pulse);
    election_resign(host->election, &host->claim, trouble, !host->has_served);
    tenure_interrupt(host->tenure, trouble);
    host->has_resigned = true;
}

static void end_tenure(struct host *host)
{
    event_del(host->pulse);
    tenure_abandon(host->tenure);
    tenure_free(host->tenure);
    host->tenure = NULL;
    host->has_served = host->has_resigned = false;
    offer(host, NULL);
}

static bool holds_claim(const struct host *host)
{
    return host->outlook.role == ROLE_ELECTED &&
           strcmp(host->outlook.leader.token, host->claim.token) == 0;
}

/* Call before every pass, since no turn may be taken once another host could be active. */
static void check_tenure(struct host *host)
{
    const struct outlook *outlook = &host->outlook;
    const struct fault *trouble = tenure_trouble(host->tenure);
    struct fault fault;
    if (!holds_claim(host)) {
        fault_set(&fault, FAULT_STORE_UNAVAILABLE, NULL, "%s",
                  outlook->trouble.message[0] ? outlook->trouble.message : "it lost the election");
        trouble = &fault;
    } else if (moment_on(CLOCK_BOOTTIME) >= outlook->deadline) {
        fault_set(&fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "no heartbeat has reached the database within --takeover-after");
        trouble = &fault;
    }
    if (trouble && !host->has_resigned)
        resign(host, trouble);
    if (host->has_resigned && !tenure_is_loading(host->tenure))
        end_tenure(host);
}

/* Finishes the requests that have begun, and saves. False if something could not be saved. */
static bool hand_over(struct host *host)
{
    const bool is_serving = host->service != NULL;
    offer(host, NULL);
    if (!is_serving) {
        tenure_abandon(host->tenure);
        return true;
    }
    tenure_wind_down(host->tenure);
    do
        check_tenure(host);
    while (host->tenure && tenure_service(host->tenure) && !tenure_has_wound_down(host->tenure) &&
           tenure_pass(host->tenure));
    if (host->tenure && !tenure_service(host->tenure))
        end_tenure(host);
    if (host->tenure && tenure_close(host->tenure))
        return true;
    log_message(LOG_ERR, "handing over with changes that could not be saved");
    return false;
}

static void yield(struct host *host)
{
    const struct fleet_member *self = roster_find(&host->outlook.roster, host->tls.key);
    struct fault reason;
    fault_set(&reason, FAULT_STORE_UNAVAILABLE, NULL,
              "another host is ready, and this one is not: %s", self ? self->problem : "");
    hand_over(host);
    if (!host->tenure) {
        election_resign(host->election, &host->claim, &reason, false);
        return;
    }
    resign(host, &reason);
    loop_drain(host->around.loop, tenure_service(host->tenure));
    end_tenure(host);
}

static void follow_outlook(struct host *host)
{
    if (!host->tenure && host->outlook.role == ROLE_ELECTED && !holds_claim(host))
        begin_tenure(host);
    if (host->tenure && tenure_service(host->tenure) != host->service) {
        host->has_served = true;
        offer(host, tenure_service(host->tenure));
        election_beat(host->election, tenure_condition(host->tenure));
        struct fault state;
        fault_set(&state, FAULT_BUSY, NULL, "%s, in epoch %" PRId64,
                  host->service ? "active" : "unable to save", host->claim.epoch);
        announce(host, LOG_NOTICE, &state);
    }
    if (host->service && host->outlook.must_yield)
        yield(host);
}

static bool serve(struct host *host)
{
    bool is_sound = true;
    while (is_sound && !host->around.loop->must_stop) {
        if (host->tenure)
            check_tenure(host);
        if (host->outlook.role == ROLE_REFUSED) {
            log_message(LOG_ERR, "%s", host->outlook.trouble.message);
            return false;
        }
        follow_outlook(host);
        is_sound = host->tenure ? tenure_pass(host->tenure) : loop_idle(host->around.loop);
    }
    if (!is_sound)
        log_message(LOG_ERR, "the event loop failed: %s", strerror(errno));
    return is_sound;
}

static bool start(struct host *host, struct fault *fault)
{
    const struct options *options = &host->settings.server;
    struct loop *loop = loop_new(options->spin);
    host->around = (struct tenure_surroundings){&host->settings, &host->outlook, loop, NULL};
    if (!loop)
        return REFUSE_ERRNO(fault, "set up the event loop");
    loop->has_own_wall = true;
    loop->reload = reload;
    loop->context = host;
    if (!tls_self_init(&host->tls))
        return REFUSE(
            fault, FAULT_INTERNAL, NULL,
            "OpenSSL does not offer TLS 1.3 with X25519 and AES-128-GCM; check openssl.cnf");
    if (!endpoint_open(&host->endpoint, options->socket, options->socket_mode, fault))
        return false;
    host->router = router_new(loop->base, &host->tls, host->endpoint.descriptor, &host->outlook,
                              options->max_connections);
    if (!host->router)
        return REFUSE_ERRNO(fault, "accept connections");
    host->election = election_start(&host->settings, &host->tls);
    if (!host->election)
        return REFUSE_ERRNO(fault, "join the election");
    host->around.election = host->election;
    host->acceptor = acceptor_new(loop->base, &host->tls, &host->outlook, host->election);
    host->news = event_new(loop->base, election_descriptor(host->election), EV_READ | EV_PERSIST,
                           on_news, host);
    host->pulse = event_new(loop->base, -1, EV_PERSIST, on_pulse, host);
    if (!host->acceptor || !host->news || !host->pulse || event_add(host->news, NULL) < 0)
        return REFUSE_ERRNO(fault, "set up the event loop");
    log_message(LOG_INFO, "version " TIMERD_VERSION " is listening on %s, for the fleet %s",
                host->endpoint.address.sun_path, host->settings.login.fleet);
    return true;
}

static bool stop(struct host *host)
{
    sd_notify(0, "STOPPING=1");
    log_message(LOG_INFO, "this host is stopping");
    if (host->router)
        router_wind_down(host->router);
    const bool is_saved = !host->tenure || hand_over(host);
    while (host->router && !router_has_wound_down(host->router) && loop_idle(host->around.loop))
        continue;
    router_free(host->router);
    acceptor_free(host->acceptor);
    if (host->news)
        event_free(host->news);
    if (host->pulse)
        event_free(host->pulse);
    /* The next host need not wait for slow readers, or for memory to be freed. */
    election_stop(host->election);
    endpoint_close(&host->endpoint);
    if (host->tenure && tenure_service(host->tenure))
        loop_drain(host->around.loop, tenure_service(host->tenure));
    if (host->tenure)
        tenure_free(host->tenure);
    buffer_free(&host->outlook.roster.members);
    tls_self_free(&host->tls);
    loop_free(host->around.loop);
    return is_saved;
}

int main(int count, char **arguments)
{
    struct host host = {.endpoint.descriptor = -1};
    log_init(LOG_INFO);
    const enum options_outcome outcome = settings_read(&host.settings, count, arguments);
    if (outcome != OPTIONS_READ)
        return outcome == OPTIONS_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    log_init(host.settings.server.log_level);
    process_prepare();
#ifdef __GLIBC__
    /* The thread that loads the timers would get an arena that grows by a page at a time. */
    mallopt(M_ARENA_MAX, 1);
#endif

    struct fault fault;
    bool is_sound = start(&host, &fault);
    if (is_sound)
        is_sound = serve(&host);
    else
        log_message(LOG_ERR, "%s", fault.message);
    return stop(&host) && is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
