/* The work goes in rounds. One comes at each interval, whenever the members change, and each second
 * for as long as anything fails. A failure is reported only when two rounds in a row meet it, so a
 * host that is restarting is not blamed. */
#include "daemon/fleet/readiness.h"

#include <poll.h>
#include <stdlib.h>

#include "daemon/fleet/address.h"
#include "daemon/store/thread.h"
#include "proto/emit.h"
#include "proto/moment.h"

#define LONGEST_INTERVAL (30 * SECOND)
#define TAKEOVERS_PER_INTERVAL 10
#define TICK SECOND

struct readiness {
    const struct settings *settings;
    const struct tls_self *tls;
    pthread_t thread;
    int stop; /* an eventfd */

    /* The thread's own. */
    struct roster tried;    /* in the latest round */
    struct buffer suspects; /* the keys that failed in it, end to end */

    pthread_mutex_t mutex; /* for the rest */
    struct roster roster;
    struct buffer unreached;
    unsigned login_failures; /* in a row */
    struct fault login_trouble;
};

/* NULL if the member answers there, and proves that it has its key. */
static const char *try_route(const struct readiness *readiness, const struct fleet_member *member,
                             const struct route *route)
{
    struct tls tls;
    int outcome = tls_dial(&tls, readiness->tls, route, member->key, TLS_PROBE) ? TLS_WOULD_BLOCK
                                                                                : TLS_BROKEN;
    const nanos deadline = moment_on(CLOCK_BOOTTIME) + TLS_HANDSHAKE_TIME;
    while (outcome == TLS_WOULD_BLOCK && (outcome = tls_shake_hands(&tls)) == TLS_WOULD_BLOCK) {
        struct pollfd watched[] = {{tls.descriptor, SSL_want_write(tls.ssl) ? POLLOUT : POLLIN, 0},
                                   {readiness->stop, POLLIN, 0}};
        const nanos left = nanos_max(deadline - moment_on(CLOCK_BOOTTIME), 0);
        if (poll(watched, COUNT_OF(watched), (int)(left / MILLISECOND)) <= 0 || watched[1].revents)
            break;
    }
    const char *cause = outcome == 0 ? NULL : tls.failure ? tls.failure : "it does not answer";
    tls_close(&tls);
    return cause;
}

static bool can_reach(const struct readiness *readiness, const struct fleet_member *member,
                      struct fault *fault)
{
    struct routes routes;
    if (!address_resolve(member->address, &routes, fault))
        return false;
    for (size_t i = 0; i < routes.count; i++) {
        const char *cause = try_route(readiness, member, &routes.of[i]);
        if (!cause)
            return true;
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL, "%s", cause);
    }
    return false;
}

static void try_members(struct readiness *readiness)
{
    const struct text before = buffer_text(&readiness->suspects);
    struct buffer suspects = {0};
    struct buffer unreached = {0};
    struct fault fault;
    for (const struct fleet_member *member = NULL;
         (member = roster_next(&readiness->tried, member));) {
        if (!member->is_present || strcmp(member->key, readiness->tls->key) == 0 ||
            can_reach(readiness, member, &fault))
            continue;
        buffer_add(&suspects, text_of(member->key));
        if (!memmem(before.bytes, before.length, member->key, strlen(member->key)))
            continue;
        buffer_add_byte(&unreached, unreached.length == 0 ? '{' : ',');
        emit_string(&unreached, text_of(member->key));
        buffer_add_byte(&unreached, ':');
        emit_string(&unreached, text_of(fault.message));
    }
    if (unreached.length > 0)
        buffer_add_byte(&unreached, '}');
    buffer_free(&readiness->suspects);
    readiness->suspects = suspects;
    pthread_mutex_lock(&readiness->mutex);
    buffer_free(&readiness->unreached);
    readiness->unreached = unreached;
    pthread_mutex_unlock(&readiness->mutex);
}

static void try_login(struct readiness *readiness)
{
    struct sql sql = {.interrupt = readiness->stop, .patience = LONGEST_INTERVAL};
    const bool works = login_open(&sql, &readiness->settings->login);
    sql_close(&sql);
    pthread_mutex_lock(&readiness->mutex);
    readiness->login_failures = works ? 0 : readiness->login_failures + 1;
    readiness->login_trouble = sql.fault;
    pthread_mutex_unlock(&readiness->mutex);
}

static bool has_newcomer(const struct readiness *readiness)
{
    for (const struct fleet_member *member = NULL;
         (member = roster_next(&readiness->roster, member));) {
        const struct fleet_member *known = roster_find(&readiness->tried, member->key);
        if (member->is_present &&
            (!known || !known->is_present || strcmp(known->address, member->address) != 0))
            return true;
    }
    return false;
}

static void *run(void *argument)
{
    struct readiness *readiness = argument;
    const nanos interval =
        nanos_min(TAKEOVERS_PER_INTERVAL * readiness->settings->takeover_after, LONGEST_INTERVAL);
    nanos next_round = moment_on(CLOCK_BOOTTIME) + interval;
    while (thread_pause(readiness->stop, TICK)) {
        const bool is_due = moment_on(CLOCK_BOOTTIME) >= next_round;
        if (is_due)
            next_round = moment_on(CLOCK_BOOTTIME) + interval;
        pthread_mutex_lock(&readiness->mutex);
        const bool must_try = is_due || readiness->suspects.length > 0 || has_newcomer(readiness);
        const bool must_log_in = is_due || readiness->login_failures > 0;
        roster_copy(&readiness->tried, &readiness->roster);
        pthread_mutex_unlock(&readiness->mutex);
        if (must_try)
            try_members(readiness);
        if (must_log_in && thread_pause(readiness->stop, 0))
            try_login(readiness);
    }
    return NULL;
}

struct readiness *readiness_start(const struct settings *settings, const struct tls_self *tls,
                                  int stop)
{
    struct readiness *readiness = malloc(sizeof *readiness);
    if (!readiness)
        return NULL;
    *readiness = (struct readiness){
        .settings = settings, .tls = tls, .stop = stop, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (thread_start(&readiness->thread, "timerd-ready", run, readiness))
        return readiness;
    free(readiness);
    return NULL;
}

void readiness_free(struct readiness *readiness)
{
    if (!readiness)
        return;
    pthread_join(readiness->thread, NULL);
    buffer_free(&readiness->tried.members);
    buffer_free(&readiness->roster.members);
    buffer_free(&readiness->suspects);
    buffer_free(&readiness->unreached);
    free(readiness);
}

void readiness_note_login(struct readiness *readiness)
{
    pthread_mutex_lock(&readiness->mutex);
    readiness->login_failures = 0;
    pthread_mutex_unlock(&readiness->mutex);
}

void readiness_exchange(struct readiness *readiness, const struct roster *roster,
                        struct registration *self)
{
    pthread_mutex_lock(&readiness->mutex);
    roster_copy(&readiness->roster, roster);
    self->login_trouble =
        readiness->login_failures > 1 ? readiness->login_trouble : (struct fault){0};
    buffer_reset(&self->unreached, SIZE_MAX);
    if (!readiness->unreached.failed)
        buffer_add(&self->unreached, buffer_text(&readiness->unreached));
    pthread_mutex_unlock(&readiness->mutex);
    buffer_string(&self->unreached);
}
