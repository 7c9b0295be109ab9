#include "client/lib/reconnect.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "client/lib/internal.h"
#include "proto/put.h"
#include "proto/scan.h"

#define FIRST_RETRY_DELAY (10 * MILLISECOND)
#define LONGEST_RETRY_DELAY (250 * MILLISECOND)

#define KNOWN_FLAGS                                                                                \
    ((unsigned)(TIMERD_RECONNECT | TIMERD_RECONNECT_NO_WAIT | TIMERD_RECONNECT_NAMESPACE_ONLY))

int timerd_use_reconnect(struct timerd *timerd, unsigned flags)
{
    if (!timerd)
        return TIMERD_DISCONNECTED;
    if (timerd->is_lost)
        return status_lost(timerd);
    struct reconnect *reconnect = &timerd->reconnect;
    if (flags & ~KNOWN_FLAGS)
        return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, "flags",
                           "flags %#x need a newer libtimerd than " TIMERD_VERSION, flags);
    if (flags && reconnect->alarm < 0)
        reconnect->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (flags && reconnect->alarm < 0)
        return STATUS_FAIL(timerd, TIMERD_NO_MEMORY, NULL, "cannot make a timerfd: %s",
                           strerror(errno));
    reconnect->flags = flags;
    if (!flags && reconnect->presence != PRESENT)
        reconnect_note_loss(timerd);
    return TIMERD_OK;
}

static void fail_requests(struct timerd *timerd)
{
    timerd->reconnect.failed_until = timerd->requests;
    timerd->output.length = 0;
    timerd->written = 0;
}

static void retry_later(struct timerd *timerd)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (reconnect->flags & TIMERD_RECONNECT_NO_WAIT)
        fail_requests(timerd);
    reconnect->presence = AWAY;
    reconnect->retry_at = moment_on(CLOCK_MONOTONIC) + reconnect->retry_delay;
    const struct itimerspec ring = {
        .it_value = {(time_t)(reconnect->retry_at / SECOND), (long)(reconnect->retry_at % SECOND)}};
    timerfd_settime(reconnect->alarm, TFD_TIMER_ABSTIME, &ring, NULL);
}

void reconnect_note_loss(struct timerd *timerd)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (!reconnect->flags) {
        STATUS_END(timerd, "the daemon closed the connection");
        return;
    }
    if (reconnect->presence == PRESENT) {
        reconnect->owes_away = true;
        reconnect->has_missed = false;
        /* Requests that never left can go to the next daemon, but not from behind one that is in
         * doubt: they may depend on it. */
        if (timerd->maybe_sent > timerd->replies)
            fail_requests(timerd);
        /* A daemon that keeps hanging up is not called ever faster. */
        if (moment_on(CLOCK_MONOTONIC) >= reconnect->retry_at + reconnect->retry_delay)
            reconnect->retry_delay = FIRST_RETRY_DELAY;
    }
    close(timerd->fd);
    timerd->fd = -1;
    timerd->closed_for_writing = false;
    lines_free(&timerd->input);
    timerd->input = (struct lines){.limit = LIMIT_CONNECTION_BUFFER_BYTES};
    session_lapse(&timerd->session);
    retry_later(timerd);
}

static void restore_next(struct timerd *timerd)
{
    struct reconnect *reconnect = &timerd->reconnect;
    struct session_request *next = session_next(&timerd->session, reconnect->restoring);
    if (next && next->kind != SESSION_NAMESPACE &&
        (reconnect->flags & TIMERD_RECONNECT_NAMESPACE_ONLY)) {
        session_keep_only_namespace(&timerd->session);
        next = NULL;
    }
    reconnect->restoring = next;
    reconnect->written = 0;
    buffer_reset(&reconnect->line, 0);
    bool has_memory;
    if (next) {
        struct buffer params = {0};
        session_put_params(next, &params);
        const char *text = put_end(&params);
        outgoing_add_line(&reconnect->line, 0, session_method(next), text_of(text));
        has_memory = text && !reconnect->line.failed;
        buffer_free(&params);
    } else {
        reconnect->presence = PRESENT;
        reconnect->owes_reconnected = true;
        has_memory = session_renumber(&timerd->session, &timerd->output, 0, timerd->replies + 1);
    }
    if (!has_memory)
        STATUS_END(timerd, "there was no memory to reconnect");
}

void reconnect_try(struct timerd *timerd)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (timerd->session.namespace_failed) {
        /* Going on would put the program's requests into a namespace that it did not choose. */
        STATUS_END(timerd, "the daemon closed the connection, and its namespace is not known");
        return;
    }
    if (moment_on(CLOCK_MONOTONIC) < reconnect->retry_at)
        return;
    reconnect->retry_delay = nanos_min(2 * reconnect->retry_delay, LONGEST_RETRY_DELAY);
    uid_t uid;
    timerd->fd = socket_open(&timerd->address, false, &uid);
    if (timerd->fd < 0) {
        retry_later(timerd);
    } else if (uid != timerd->daemon_uid) {
        STATUS_END(timerd, "the daemon is now run by uid %u, not by uid %u as before",
                   (unsigned)uid, (unsigned)timerd->daemon_uid);
    } else {
        reconnect->presence = RESTORING;
        reconnect->restoring = NULL;
        reconnect->has_taken = false;
        reconnect->retry_at = moment_on(CLOCK_MONOTONIC) + reconnect->retry_delay;
        restore_next(timerd);
    }
}

static void take_refusal(struct timerd *timerd, struct text error)
{
    const struct reconnect *reconnect = &timerd->reconnect;
    const int status = status_fail_with(timerd, error);
    const bool may_pass = status == TIMERD_LIMIT || status == TIMERD_STORE_UNAVAILABLE ||
                          status == TIMERD_BUSY || status == TIMERD_INTERNAL;
    /* Each new try would cost the jobs of the queues already taken an attempt. */
    if (may_pass && !reconnect->has_taken)
        reconnect_note_loss(timerd);
    else
        STATUS_END(timerd, "the daemon is back, but refuses %s: %s",
                   session_method(reconnect->restoring), timerd->error.message);
}

void reconnect_take_reply(struct timerd *timerd, const struct incoming *reply)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (reply->is_error) {
        take_refusal(timerd, reply->body);
        return;
    }
    reconnect->has_missed |= text_equal(scan_find(reply->body, "complete"), TEXT("false"));
    reconnect->has_taken |= reconnect->restoring->kind == SESSION_QUEUE;
    if (session_note_restored(&timerd->session, reconnect->restoring, reply->body))
        restore_next(timerd);
    else
        reconnect_note_loss(timerd);
}

bool reconnect_has_news(const struct timerd *timerd)
{
    const struct reconnect *reconnect = &timerd->reconnect;
    return timerd->replies < reconnect->failed_until || reconnect->owes_away ||
           reconnect->owes_reconnected;
}

bool reconnect_take_news(struct timerd *timerd, struct incoming *news)
{
    struct reconnect *reconnect = &timerd->reconnect;
    if (timerd->replies < reconnect->failed_until) {
        _Static_assert(TIMERD_AWAY == -203, "the code below is this status");
        incoming_parse(TEXT("{\"error\":{\"code\":-203,"
                            "\"message\":\"the daemon went away and did not answer\"}}"),
                       news);
        news->request = ++timerd->replies;
    } else if (reconnect->owes_away) {
        reconnect->owes_away = false;
        incoming_parse(TEXT("{\"method\":\"" METHOD_AWAY "\"}"), news);
    } else if (reconnect->owes_reconnected) {
        reconnect->owes_reconnected = false;
#define RECONNECTED(complete)                                                                      \
    TEXT("{\"method\":\"" METHOD_RECONNECTED "\",\"params\":{\"complete\":" complete "}}")
        incoming_parse(reconnect->has_missed ? RECONNECTED("false") : RECONNECTED("true"), news);
    } else {
        return false;
    }
    return true;
}
