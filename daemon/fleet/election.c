/* The thread goes round one loop for as long as the host runs: connect, stand by until the seat is
 * free, claim it, and hold it. Any failure closes the connection, which gives the seat up, and the
 * loop begins again after a pause.
 *
 * The thread keeps a draft of the outlook, and publishes a copy under the mutex after each step.
 * The event loop reads only that copy, and asks for things by setting a member and writing to the
 * eventfd `call`. */
#include "daemon/fleet/election.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/fleet/readiness.h"
#include "daemon/store/postgres/requests.h"
#include "daemon/store/postgres/schema.h"
#include "daemon/store/thread.h"
#include "proto/moment.h"

#define LOOK_INTERVAL (600 * MILLISECOND)
#define SHORTEST_PAUSE (2 * MILLISECOND)
#define FIRST_RETRY (50 * MILLISECOND)
#define SLOWEST_RETRY SECOND
#define SLOWEST_RETURN (8 * SECOND) /* after tenures that could not load */
#define LEAVING_PATIENCE SECOND
#define FIRST_BEATS 3

struct election {
    const struct settings *settings;
    struct readiness *readiness;
    pthread_t thread;
    int news; /* these three are eventfds */
    int call;
    int stop;

    /* The thread's own. */
    struct seat seat;
    struct outlook draft;
    struct registration self;
    char listening[ADDRESS_BYTES]; /* what it asked for, or empty */
    char bound[ADDRESS_BYTES];
    nanos retry;
    nanos rest; /* after the latest tenure */

    pthread_mutex_t mutex; /* for the rest */
    struct outlook outlook;
    int listener;
    struct condition condition;
    bool must_beat;
    bool must_fetch;
    PGresult *requests;
    bool must_resign;
    struct fault reason; /* for resigning */
    bool is_lasting;
};

/* The copy keeps a roster of its own. */
static void copy_outlook(struct outlook *copy, const struct outlook *outlook,
                         const struct roster *roster)
{
    const struct roster own = copy->roster;
    *copy = *outlook;
    copy->roster = own;
    roster_copy(&copy->roster, roster);
}

static void publish(struct election *election, enum role role)
{
    election->draft.role = role;
    pthread_mutex_lock(&election->mutex);
    copy_outlook(&election->outlook, &election->draft, &election->seat.roster);
    if (role != ROLE_ELECTED) {
        election->must_resign = election->must_fetch = false;
        PQclear(election->requests);
        election->requests = NULL;
        election->condition = (struct condition){0};
    }
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->news, 1);
    readiness_exchange(election->readiness, &election->seat.roster, &election->self);
}

static bool is_ready(const struct election *election)
{
    const struct fleet_member *self = roster_find(&election->seat.roster, election->self.key);
    return !self || !self->problem[0];
}

static bool is_any_ready(const struct election *election)
{
    const struct roster *roster = &election->seat.roster;
    for (const struct fleet_member *member = NULL; (member = roster_next(roster, member));)
        if (!member->problem[0])
            return true;
    return false;
}

/* Any host is better than none. But only a look that finds the seat free can tell who is left. */
static bool may_stand(const struct election *election, const struct sighting *last)
{
    return is_ready(election) || (last->holder == 0 && !is_any_ready(election));
}

static void follow(struct election *election, const struct sighting *seen)
{
    const struct leader *leader = &seen->leader;
    struct outlook *draft = &election->draft;
    const bool is_new = strcmp(draft->leader.token, leader->token) != 0;
    draft->leader = *leader;
    draft->is_led = seen->has_claimed;
    if (election->seat.version < SCHEMA_VERSION) {
        draft->routes.count = 0;
        fault_set(
            &draft->trouble, FAULT_STORE_UNAVAILABLE, NULL,
            "the active host %s runs an older timerd-fleet; upgrade it, and this host goes on",
            leader->host);
        publish(election, ROLE_TROUBLED);
        return;
    }
    if (leader->epoch > 0 && (is_new || draft->routes.count == 0))
        address_resolve(leader->address, &draft->routes, &draft->trouble);
    publish(election, ROLE_STANDBY);
}

/* True once this host holds the seat. */
static bool stand_by(struct election *election)
{
    struct seat *seat = &election->seat;
    struct sighting last = {0};
    nanos held_since = 0;
    nanos pause = 0;
    /* The roster may be old, so a first look only finds out whether this host may stand. */
    struct sighting seen;
    if (!seat_look(seat, false, &seen))
        return false;
    for (; seat_look(seat, may_stand(election, &seen), &seen); last = seen) {
        if (seen.is_ours)
            return true;
        seat->has_joined = true;
        election->retry = 0;
        follow(election, &seen);
        if (seen.holder != last.holder || seen.leader.epoch != last.leader.epoch) {
            held_since = seen.now;
            pause = 0;
        }
        /* The leader counts on its own figure, whatever ours is. */
        const nanos allowed =
            nanos_max(election->settings->takeover_after, seen.leader.takeover_after);
        const nanos left = (seen.has_claimed ? seen.heartbeat : held_since) + allowed - seen.now;
        if (left <= 0 && !seat_evict(seat, &seen))
            return false;
        /* In the middle of a takeover there is no lock to wait for. */
        const nanos longest = nanos_min(nanos_max(left, FIRST_RETRY), LOOK_INTERVAL);
        const nanos began = moment_on(CLOCK_BOOTTIME);
        if (!seat_wait(seat, seen.leader.epoch, longest))
            return false;
        const bool was_quick = moment_on(CLOCK_BOOTTIME) - began < longest;
        if (was_quick && !thread_pause(election->stop, pause))
            return false;
        pause = was_quick ? nanos_min(2 * pause + SHORTEST_PAUSE, LOOK_INTERVAL) : 0;
    }
    return false;
}

static bool beat(struct election *election)
{
    struct outlook *draft = &election->draft;
    const nanos sent = moment_on(CLOCK_BOOTTIME);
    if (!seat_beat(&election->seat, &draft->leader, &draft->requests))
        return false;
    /* The true lead lies between two bounds. Taking the lower makes timers late rather than early,
     * and keeping a lead that lies between them stops one slow answer from setting the clock back.
     */
    const nanos least = election->seat.roster.now - moment_on(CLOCK_BOOTTIME);
    if (draft->lead < least || draft->lead > election->seat.roster.now - sent)
        draft->lead = least;
    draft->deadline = sent + election->settings->takeover_after;
    /* One that cannot log in again would be lost to the fleet if it let its connection go. */
    draft->must_yield =
        !is_ready(election) && is_any_ready(election) && !election->self.login_trouble.message[0];
    return true;
}

static bool claim(struct election *election)
{
    struct leader leader;
    if (!seat_claim(&election->seat, &leader))
        return false;
    election->draft = (struct outlook){.leader = leader, .lead = INT64_MIN};
    /* The quickest of several answers sets the clock best. */
    for (int i = 0; i < FIRST_BEATS; i++)
        if (!beat(election))
            return false;
    election->seat.has_joined = true;
    election->retry = 0;
    return true;
}

static bool fetch(struct election *election)
{
    PGresult *requests = requests_fetch(&election->seat.sql);
    election->draft.requests.are_waiting = false;
    pthread_mutex_lock(&election->mutex);
    PQclear(election->requests);
    election->requests = requests;
    pthread_mutex_unlock(&election->mutex);
    return requests != NULL;
}

/* Returns once the seat is lost or given up. True if that was for lasting trouble. */
static bool hold_seat(struct election *election)
{
    struct sql *sql = &election->seat.sql;
    struct pollfd watched[] = {{election->call, POLLIN, 0},
                               {election->stop, POLLIN, 0},
                               {PQsocket(sql->connection), POLLIN, 0}};
    bool must_beat;
    bool must_fetch;
    do {
        publish(election, ROLE_ELECTED);
        if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[1].revents)
            return false;
        eventfd_t calls;
        eventfd_read(election->call, &calls);
        pthread_mutex_lock(&election->mutex);
        const bool must_resign = election->must_resign;
        const bool is_lasting = election->is_lasting;
        must_beat = election->must_beat || watched[2].revents;
        must_fetch = election->must_fetch;
        election->must_beat = election->must_fetch = false;
        sql->fault = election->reason;
        election->draft.leader.condition = election->condition;
        pthread_mutex_unlock(&election->mutex);
        if (must_resign)
            return is_lasting;
    } while ((!must_beat || beat(election)) && (!must_fetch || fetch(election)));
    return false;
}

/* Does nothing if it listens there already. */
static bool listen_on(struct election *election, const char *address)
{
    if (strcmp(election->listening, address) == 0)
        return true;
    const int listener = address_listen(address, election->bound, &election->seat.sql.fault);
    if (listener < 0)
        return false;
    snprintf(election->listening, sizeof election->listening, "%s", address);
    pthread_mutex_lock(&election->mutex);
    if (election->listener >= 0)
        close(election->listener);
    election->listener = listener;
    pthread_mutex_unlock(&election->mutex);
    return true;
}

/* The address is worked out anew with each connection, since the host's own may have changed. */
static bool join(struct election *election)
{
    const struct settings *settings = election->settings;
    struct sql *sql = &election->seat.sql;
    if ((settings->listen && !listen_on(election, settings->listen)) ||
        !seat_join(&election->seat, &settings->login))
        return false;
    readiness_note_login(election->readiness);
    election->self.login_trouble = (struct fault){0};
    if (settings->advertise) {
        SQL_COPY(election->self.address, settings->advertise);
        return true;
    }
    const int database = PQsocket(sql->connection);
    char usual[ADDRESS_BYTES];
    address_beside(database, usual);
    return (settings->listen || listen_on(election, usual)) &&
           address_advertise(election->bound, database, election->self.address, &sql->fault);
}

/* Takes part for as long as one connection lasts. Gives the role in which that leaves the host. */
static enum role take_part(struct election *election)
{
    const bool had_failed = election->retry > 0;
    if (join(election) && stand_by(election) && claim(election)) {
        const bool is_troubled = hold_seat(election);
        election->rest =
            is_troubled ? nanos_min(nanos_max(2 * election->rest, SLOWEST_RETRY), SLOWEST_RETURN)
                        : FIRST_RETRY;
        election->retry = election->rest;
        return is_troubled ? ROLE_TROUBLED : ROLE_JOINING;
    }
    if (election->seat.version > SCHEMA_VERSION ||
        (!election->seat.has_joined && election->seat.sql.fault.kind == FAULT_DENIED))
        return ROLE_REFUSED;
    /* One lost connection is not yet a lost database. */
    election->retry = nanos_min(nanos_max(2 * election->retry, FIRST_RETRY), SLOWEST_RETRY);
    return had_failed ? ROLE_TROUBLED : ROLE_JOINING;
}

/* If this fails, the host counts as one that has vanished. */
static void leave(struct election *election)
{
    struct sql *sql = &election->seat.sql;
    sql->interrupt = -1;
    sql->patience = LEAVING_PATIENCE;
    if (PQtransactionStatus(sql->connection) == PQTRANS_ACTIVE)
        PQclear(sql_finish(sql, true));
    if (sql->connection || (login_open(sql, &election->settings->login) &&
                            sql_do(sql, "SET synchronous_commit = off", NULL)))
        members_leave(sql, &election->self);
}

static void *run(void *argument)
{
    struct election *election = argument;
    struct sql *sql = &election->seat.sql;
    enum role role;
    do {
        role = take_part(election);
        if (!thread_pause(election->stop, 0))
            break;
        sql_close(sql);
        election->draft.trouble = sql->fault;
        publish(election, role);
    } while (role != ROLE_REFUSED && thread_pause(election->stop, election->retry));
    if (election->self.address[0] && election->seat.version == SCHEMA_VERSION)
        leave(election);
    sql_close(sql);
    return NULL;
}

static void release(struct election *election)
{
    eventfd_write(election->stop, 1);
    readiness_free(election->readiness);
    const int descriptors[] = {election->news, election->call, election->stop, election->listener};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    buffer_free(&election->seat.roster.members);
    buffer_free(&election->outlook.roster.members);
    buffer_free(&election->self.unreached);
    PQclear(election->requests);
    free(election);
}

static void describe_self(struct registration *self, const struct settings *settings,
                          const char *key)
{
    const struct options *server = &settings->server;
    *self = (struct registration){
        .key = key,
        .pid = getpid(),
        .takeover_after = settings->takeover_after,
        .max_memory = server->max_memory < server->max_total_memory ? server->max_memory
                                                                    : server->max_total_memory,
    };
    SQL_COPY(self->socket, server->socket);
    gethostname(self->host, sizeof self->host - 1);
    text_make_printable(self->host);
}

struct election *election_start(const struct settings *settings, const struct tls_self *tls)
{
    struct election *election = malloc(sizeof *election);
    if (!election)
        return NULL;
    *election = (struct election){
        .settings = settings,
        .news = thread_new_signal(),
        .call = thread_new_signal(),
        .stop = thread_new_signal(),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .listener = -1,
    };
    describe_self(&election->self, settings, tls->key);
    election->seat.self = &election->self;
    election->seat.sql.interrupt = election->stop;
    election->seat.sql.patience = nanos_max(settings->takeover_after, 3 * SECOND);
    if (election->news >= 0 && election->call >= 0 && election->stop >= 0 &&
        (election->readiness = readiness_start(settings, tls, election->stop)) &&
        thread_start(&election->thread, "timerd-election", run, election))
        return election;
    const int error = errno;
    release(election);
    errno = error;
    return NULL;
}

void election_stop(struct election *election)
{
    if (!election)
        return;
    eventfd_write(election->stop, 1);
    pthread_join(election->thread, NULL);
    release(election);
}

int election_descriptor(const struct election *election)
{
    return election->news;
}

void election_read(struct election *election, struct outlook *outlook)
{
    eventfd_t count;
    eventfd_read(election->news, &count);
    pthread_mutex_lock(&election->mutex);
    copy_outlook(outlook, &election->outlook, &election->outlook.roster);
    pthread_mutex_unlock(&election->mutex);
}

int election_take_listener(struct election *election)
{
    pthread_mutex_lock(&election->mutex);
    const int listener = election->listener;
    election->listener = -1;
    pthread_mutex_unlock(&election->mutex);
    return listener;
}

void election_beat(struct election *election, const struct condition *condition)
{
    pthread_mutex_lock(&election->mutex);
    if (condition && election->outlook.role == ROLE_ELECTED)
        election->condition = *condition;
    election->must_beat = true;
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->call, 1);
}

void election_ask_for_requests(struct election *election)
{
    pthread_mutex_lock(&election->mutex);
    election->must_fetch = election->outlook.role == ROLE_ELECTED;
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->call, 1);
}

PGresult *election_take_requests(struct election *election)
{
    pthread_mutex_lock(&election->mutex);
    PGresult *requests = election->requests;
    election->requests = NULL;
    pthread_mutex_unlock(&election->mutex);
    return requests;
}

void election_resign(struct election *election, const struct leader *leader,
                     const struct fault *trouble, bool is_lasting)
{
    pthread_mutex_lock(&election->mutex);
    if (election->outlook.role == ROLE_ELECTED &&
        strcmp(election->outlook.leader.token, leader->token) == 0) {
        election->must_resign = true;
        election->reason = *trouble;
        election->is_lasting = is_lasting;
    }
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->call, 1);
}
