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

#include "daemon/fleet/thread.h"
#include "daemon/fleet/wall.h"
#include "daemon/store/postgres/schema.h"

#define LOOK_INTERVAL (500 * MILLISECOND)
#define SHORTEST_PAUSE (2 * MILLISECOND)
#define FIRST_RETRY (50 * MILLISECOND)
#define SLOWEST_RETRY SECOND
#define FIRST_BEATS 3

struct election {
    const struct settings *settings;
    pthread_t thread;
    int news; /* these three are eventfds */
    int call;
    int stop;

    /* The thread's own. */
    struct seat seat;
    struct outlook draft;
    bool has_joined;
    nanos retry;

    pthread_mutex_t mutex; /* for the rest */
    struct outlook outlook;
    int listener;
    bool must_resign;
    struct fault reason; /* for resigning */
    bool is_lasting;
};

static void publish(struct election *election, enum role role)
{
    election->draft.role = role;
    pthread_mutex_lock(&election->mutex);
    election->outlook = election->draft;
    if (role != ROLE_ELECTED) {
        if (election->listener >= 0)
            close(election->listener);
        election->listener = -1;
        election->must_resign = false;
    }
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->news, 1);
}

/* False if the election is being stopped. */
static bool pause_for(const struct election *election, nanos time)
{
    return poll(&(struct pollfd){election->stop, POLLIN, 0}, 1, (int)(time / MILLISECOND)) <= 0;
}

static void follow(struct election *election, const struct sighting *seen)
{
    const struct leader *leader = &seen->leader;
    struct outlook *draft = &election->draft;
    const bool is_new = strcmp(draft->leader.token, leader->token) != 0;
    draft->leader = *leader;
    draft->is_led = seen->has_claimed;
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
    for (struct sighting seen; seat_look(seat, &seen); last = seen) {
        if (seen.is_ours)
            return true;
        election->has_joined = true;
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
        const nanos began = wall_boottime();
        if (!seat_wait(seat, seen.leader.epoch, longest))
            return false;
        const bool was_quick = wall_boottime() - began < longest;
        if (was_quick && !pause_for(election, pause))
            return false;
        pause = was_quick ? nanos_min(2 * pause + SHORTEST_PAUSE, LOOK_INTERVAL) : 0;
    }
    return false;
}

static bool beat(struct election *election)
{
    struct outlook *draft = &election->draft;
    struct heartbeat heartbeat;
    const nanos sent = wall_boottime();
    if (!seat_beat(&election->seat, &draft->leader, &heartbeat))
        return false;
    draft->lead = wall_correct(draft->lead, sent, heartbeat.now, wall_boottime());
    draft->deadline = sent + election->settings->takeover_after;
    draft->hosts = heartbeat.hosts;
    return true;
}

static bool claim(struct election *election)
{
    const struct settings *settings = election->settings;
    struct sql *sql = &election->seat.sql;
    struct leader leader = {.pid = getpid(), .takeover_after = settings->takeover_after};
    gethostname(leader.host, sizeof leader.host - 1);
    text_make_printable(leader.host);
    const int listener =
        address_listen(settings->listen, PQsocket(sql->connection), leader.address, &sql->fault);
    if (listener < 0)
        return false;
    if (settings->advertise)
        snprintf(leader.address, sizeof leader.address, "%s", settings->advertise);
    pthread_mutex_lock(&election->mutex);
    election->listener = listener;
    pthread_mutex_unlock(&election->mutex);
    if (!seat_claim(&election->seat, &leader))
        return false;

    election->draft = (struct outlook){.leader = leader, .lead = WALL_UNKNOWN};
    /* The quickest of several answers sets the clock best. */
    for (int i = 0; i < FIRST_BEATS; i++)
        if (!beat(election))
            return false;
    election->has_joined = true;
    election->retry = 0;
    return true;
}

/* Returns once the seat is lost or given up. True if that was for lasting trouble. */
static bool hold_seat(struct election *election)
{
    struct sql *sql = &election->seat.sql;
    struct pollfd watched[] = {{election->call, POLLIN, 0},
                               {election->stop, POLLIN, 0},
                               {PQsocket(sql->connection), POLLIN, 0}};
    do {
        publish(election, ROLE_ELECTED);
        if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[1].revents)
            return false;
        eventfd_t calls;
        eventfd_read(election->call, &calls);
        pthread_mutex_lock(&election->mutex);
        const bool must_resign = election->must_resign;
        const bool is_lasting = election->is_lasting;
        sql->fault = election->reason;
        pthread_mutex_unlock(&election->mutex);
        if (must_resign)
            return is_lasting;
    } while (beat(election));
    return false;
}

/* Otherwise a wrong --listen would show only at a takeover. */
static bool can_listen(struct election *election)
{
    const char *address = election->settings->listen;
    if (!address || election->has_joined)
        return true;
    char reachable[ADDRESS_BYTES];
    const int listener = address_listen(address, -1, reachable, &election->seat.sql.fault);
    return listener >= 0 && close(listener) == 0;
}

/* Takes part for as long as one connection lasts. Gives the role in which that leaves the host. */
static enum role take_part(struct election *election)
{
    const bool had_failed = election->retry > 0;
    if (can_listen(election) && seat_join(&election->seat, &election->settings->login) &&
        stand_by(election) && claim(election)) {
        const bool is_troubled = hold_seat(election);
        election->retry = is_troubled ? SLOWEST_RETRY : FIRST_RETRY;
        return is_troubled ? ROLE_TROUBLED : ROLE_JOINING;
    }
    if (election->seat.version > SCHEMA_VERSION ||
        (!election->has_joined && election->seat.sql.fault.kind == FAULT_DENIED))
        return ROLE_REFUSED;
    /* One lost connection is not yet a lost database. */
    election->retry = nanos_min(nanos_max(2 * election->retry, FIRST_RETRY), SLOWEST_RETRY);
    return had_failed ? ROLE_TROUBLED : ROLE_JOINING;
}

static void *run(void *argument)
{
    struct election *election = argument;
    enum role role;
    do {
        role = take_part(election);
        sql_close(&election->seat.sql);
        election->draft.trouble = election->seat.sql.fault;
        publish(election, role);
    } while (role != ROLE_REFUSED && pause_for(election, election->retry));
    return NULL;
}

static void release(struct election *election)
{
    const int descriptors[] = {election->news, election->call, election->stop};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(election);
}

struct election *election_start(const struct settings *settings)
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
    election->seat.sql.interrupt = election->stop;
    election->seat.sql.patience = nanos_max(settings->takeover_after, 3 * SECOND);
    if (election->news >= 0 && election->call >= 0 && election->stop >= 0 &&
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
    *outlook = election->outlook;
    pthread_mutex_unlock(&election->mutex);
}

static bool is_current(const struct election *election, const struct leader *leader)
{
    return election->outlook.role == ROLE_ELECTED &&
           strcmp(election->outlook.leader.token, leader->token) == 0;
}

int election_take_listener(struct election *election, const struct leader *leader)
{
    int listener = -1;
    pthread_mutex_lock(&election->mutex);
    if (is_current(election, leader)) {
        listener = election->listener;
        election->listener = -1;
    }
    pthread_mutex_unlock(&election->mutex);
    return listener;
}

void election_beat(struct election *election)
{
    eventfd_write(election->call, 1);
}

void election_resign(struct election *election, const struct leader *leader,
                     const struct fault *trouble, bool is_lasting)
{
    pthread_mutex_lock(&election->mutex);
    if (is_current(election, leader)) {
        election->must_resign = true;
        election->reason = *trouble;
        election->is_lasting = is_lasting;
    }
    pthread_mutex_unlock(&election->mutex);
    eventfd_write(election->call, 1);
}
