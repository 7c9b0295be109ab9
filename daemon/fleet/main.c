/* timerd-fleet: follows the election, and begins and ends a term as this host wins and loses it. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "daemon/fleet/lobby.h"
#include "daemon/fleet/term.h"
#include "daemon/fleet/wall.h"
#include "daemon/server/endpoint.h"
#include "daemon/server/log.h"
#include "daemon/server/process.h"

#define EXIT_USAGE 2
#define HEARTBEAT_INTERVAL (500 * MILLISECOND)
#define FEWEST_HEARTBEATS 6 /* in --takeover-after */

struct host {
    struct settings settings;
    struct standing standing;
    struct term_surroundings around;
    struct endpoint endpoint;
    struct lobby *lobby;
    struct election *election;
    struct event *news;
    struct event *pulse;

    struct term *term;    /* NULL unless it is elected */
    struct leader claim;  /* of the latest term */
    bool is_serving;      /* the lobby has the term's service */
    bool has_resigned;    /* and the term ends as soon as its loader does */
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

static void announce_standing(struct host *host)
{
    const struct standing *standing = &host->standing;
    const struct leader *leader = &standing->leader;
    struct fault state;
    if (standing->role == ROLE_TROUBLED) {
        announce(host, LOG_ERR, &standing->trouble);
    } else if (standing->role == ROLE_STANDBY && standing->is_led) {
        fault_set(&state, FAULT_BUSY, NULL, "a standby for %s at %s, in epoch %" PRId64,
                  leader->host, leader->address, leader->epoch);
        announce(host, LOG_INFO, &state);
    }
}

static void on_news(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct host *host = context;
    election_read(host->election, &host->standing);
    announce_standing(host);
    if (host->lobby)
        lobby_reconsider(host->lobby);
}

static void on_pulse(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    election_beat(((struct host *)context)->election);
}

static void reload(void *context)
{
    const struct host *host = context;
    log_message(LOG_INFO, "SIGHUP: reading time zones again");
    if (host->term)
        term_refresh_zones(host->term);
}

static void begin_term(struct host *host)
{
    const nanos interval =
        nanos_min(HEARTBEAT_INTERVAL, host->settings.takeover_after / FEWEST_HEARTBEATS);
    host->claim = host->standing.leader;
    const int listener = election_take_listener(host->election, &host->claim);
    if (listener < 0)
        return;
    struct fault fault;
    host->term = term_begin(&host->around, listener, &fault);
    if (host->term)
        event_add(host->pulse, &(struct timeval){0, (suseconds_t)(interval / MICROSECOND)});
    else
        election_resign(host->election, &host->claim, &fault, true);
}

static void resign(struct host *host, const struct fault *trouble)
{
    log_message(LOG_WARNING, "this host steps down: %s", trouble->message);
    event_del(host->pulse);
    election_resign(host->election, &host->claim, trouble, !host->is_serving);
    term_interrupt(host->term, trouble);
    host->has_resigned = true;
}

static void end_term(struct host *host)
{
    term_abandon(host->term);
    term_free(host->term);
    host->term = NULL;
    host->is_serving = host->has_resigned = false;
    if (host->lobby)
        lobby_serve(host->lobby, NULL);
}

static bool holds_claim(const struct host *host)
{
    return host->standing.role == ROLE_ELECTED &&
           strcmp(host->standing.leader.token, host->claim.token) == 0;
}

/* Call before every pass, since no turn may be taken once another host could be active. */
static void check_term(struct host *host)
{
    const struct standing *standing = &host->standing;
    const struct fault *trouble = term_trouble(host->term);
    struct fault fault;
    if (!holds_claim(host)) {
        fault_set(&fault, FAULT_STORE_UNAVAILABLE, NULL, "%s",
                  standing->trouble.message[0] ? standing->trouble.message
                                               : "it lost the election");
        trouble = &fault;
    } else if (wall_boottime() >= standing->deadline) {
        fault_set(&fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "no heartbeat has reached the database within --takeover-after");
        trouble = &fault;
    }
    if (trouble && !host->has_resigned)
        resign(host, trouble);
    if (host->has_resigned && !term_is_loading(host->term))
        end_term(host);
}

static void follow_standing(struct host *host)
{
    if (!host->term && host->standing.role == ROLE_ELECTED && !holds_claim(host))
        begin_term(host);
    if (host->term && !host->is_serving && term_service(host->term)) {
        host->is_serving = true;
        lobby_serve(host->lobby, term_service(host->term));
        struct fault state;
        fault_set(&state, FAULT_BUSY, NULL, "active, in epoch %" PRId64, host->claim.epoch);
        announce(host, LOG_NOTICE, &state);
    }
}

static bool serve(struct host *host)
{
    bool is_sound = true;
    while (is_sound && !loop_must_stop(host->around.loop)) {
        if (host->term)
            check_term(host);
        if (host->standing.role == ROLE_REFUSED) {
            log_message(LOG_ERR, "%s", host->standing.trouble.message);
            return false;
        }
        follow_standing(host);
        is_sound = host->term ? term_pass(host->term) : loop_idle(host->around.loop);
    }
    if (!is_sound)
        log_message(LOG_ERR, "the event loop failed: %s", strerror(errno));
    return is_sound;
}

static bool fail(struct fault *fault, const char *what)
{
    return REFUSE(fault, FAULT_INTERNAL, NULL, "cannot %s: %s", what, strerror(errno));
}

static bool start(struct host *host, struct fault *fault)
{
    const struct options *options = &host->settings.server;
    struct loop *loop = loop_new(options->spin);
    host->around = (struct term_surroundings){&host->settings, &host->standing, loop, NULL};
    if (!loop)
        return fail(fault, "set up the event loop");
    loop_use_own_wall(loop);
    loop_on_reload(loop, reload, host);
    host->around.tls = tls_new_context();
    if (!host->around.tls)
        return REFUSE(fault, FAULT_INTERNAL, NULL,
                      "OpenSSL does not offer TLS 1.3 with AES-128-GCM; check openssl.cnf");
    if (!endpoint_open(&host->endpoint, options->socket, options->socket_mode, fault))
        return false;
    host->lobby = lobby_new(loop_base(loop), host->around.tls, host->endpoint.descriptor,
                            &host->standing, options->max_connections);
    if (!host->lobby)
        return fail(fault, "accept connections");
    host->election = election_start(&host->settings);
    if (!host->election)
        return fail(fault, "join the election");
    host->news = event_new(loop_base(loop), election_descriptor(host->election),
                           EV_READ | EV_PERSIST, on_news, host);
    host->pulse = event_new(loop_base(loop), -1, EV_PERSIST, on_pulse, host);
    if (!host->news || !host->pulse || event_add(host->news, NULL) < 0)
        return fail(fault, "set up the event loop");
    log_message(LOG_INFO, "version " TIMERD_VERSION " is listening on %s, for the fleet %s",
                host->endpoint.address.sun_path, host->settings.login.fleet);
    return true;
}

/* False if something could not be saved. */
static bool hand_over(struct host *host)
{
    if (!host->is_serving) {
        term_abandon(host->term);
        return true;
    }
    term_wind_down(host->term);
    for (check_term(host); host->term && !term_has_wound_down(host->term); check_term(host))
        if (!term_pass(host->term))
            break;
    if (!host->term || !term_close(host->term)) {
        log_message(LOG_ERR, "stopping with changes that could not be saved");
        return false;
    }
    return true;
}

static bool stop(struct host *host)
{
    sd_notify(0, "STOPPING=1");
    lobby_free(host->lobby);
    host->lobby = NULL;
    const bool is_saved = !host->term || hand_over(host);
    if (host->news)
        event_free(host->news);
    if (host->pulse)
        event_free(host->pulse);
    /* The next host need not wait for slow readers, or for memory to be freed. */
    election_stop(host->election);
    endpoint_close(&host->endpoint);
    if (host->is_serving)
        loop_drain(host->around.loop, term_service(host->term));
    if (host->term)
        term_free(host->term);
    SSL_CTX_free(host->around.tls);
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
