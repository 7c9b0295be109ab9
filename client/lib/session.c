#include "client/lib/session.h"

#include <stdio.h>
#include <stdlib.h>

#include "client/lib/internal.h"
#include "proto/emit.h"
#include "proto/put.h"
#include "proto/scan.h"

static const char *const methods[] = {
    [SESSION_NAMESPACE] = "namespace.use",
    [SESSION_SUBSCRIPTION] = "subscribe",
    [SESSION_QUEUE] = "job.take",
    [SESSION_UNSUBSCRIBE] = "unsubscribe",
};

static int64_t integer_or(struct text object, const char *key, int64_t otherwise)
{
    int64_t integer;
    return scan_integer(scan_find(object, key), &integer) ? integer : otherwise;
}

static void remove_first(struct session_request **list)
{
    struct session_request *first = *list;
    if (first)
        *list = first->next;
    free(first);
}

static void remove_all(struct session_request **list)
{
    while (*list)
        remove_first(list);
}

void session_keep_only_namespace(struct session *session)
{
    remove_all(&session->granted[SESSION_SUBSCRIPTION]);
    remove_all(&session->granted[SESSION_QUEUE]);
}

void session_free(struct session *session)
{
    session_keep_only_namespace(session);
    remove_all(&session->granted[SESSION_NAMESPACE]);
    remove_all(&session->unanswered);
    buffer_free(&session->reply);
}

bool session_note_request(struct session *session, int64_t request, const char *method,
                          struct text params)
{
    enum session_kind kind = 0;
    while (strcmp(method, methods[kind]) != 0)
        if (++kind == COUNT_OF(methods))
            return true;
    if (!params.bytes)
        params = TEXT("{}");
    struct session_request *noted = malloc(sizeof *noted + 2 * params.length);
    if (!noted)
        return false;
    *noted = (struct session_request){
        .kind = kind, .request = request, .params = {noted->room, params.length}};
    memcpy(noted->room, params.bytes, params.length);
    const struct text queue = scan_find(noted->params, "queue");
    if (scan_type_of(queue) == SCAN_STRING)
        noted->queue = scan_string(queue, noted->room + params.length);
    noted->number = integer_or(noted->params, "subscription", 0);
    *(session->unanswered ? &session->last_unanswered->next : &session->unanswered) = noted;
    session->last_unanswered = noted;
    return true;
}

void session_withdraw(struct session *session, int64_t request)
{
    struct session_request **slot = &session->unanswered;
    for (; *slot && (*slot)->request != request; slot = &(*slot)->next)
        session->last_unanswered = *slot;
    remove_first(slot);
}

/* A firing shows that nothing before it is still to come, for every subscription that was in force
 * when it arrived. They are told only when that set changes, so a firing costs the same with any
 * number of them. */
static void spread_heard(struct session *session)
{
    for (struct session_request *subscription = session->granted[SESSION_SUBSCRIPTION];
         subscription && session->heard; subscription = subscription->next)
        if (subscription->is_in_force && subscription->serial < session->heard)
            subscription->serial = session->heard;
    session->heard = 0;
}

/* Appends `line` with `number` in place of `value`, which is a part of it. */
static void add_replacing(struct buffer *out, struct text line, struct text value, int64_t number)
{
    const size_t before = (size_t)(value.bytes - line.bytes);
    buffer_add(out, (struct text){line.bytes, before});
    emit_integer(out, number);
    buffer_add(out, (struct text){value.bytes + value.length, line.length - before - value.length});
}

static bool open_subscription(struct session *session, struct session_request *subscription,
                              struct incoming *reply)
{
    spread_heard(session);
    const int64_t latest = integer_or(reply->body, "serial", 0);
    const int64_t resume = integer_or(subscription->params, "resume", latest);
    const bool has_since = scan_type_of(scan_find(subscription->params, "since")) > SCAN_NULL;
    subscription->serial = has_since ? -1 : resume < latest ? resume : latest;
    subscription->daemon_number = integer_or(reply->body, "subscription", 0);
    if (subscription->daemon_number == 0 || subscription->daemon_number > session->last_number) {
        subscription->number = session->last_number = subscription->daemon_number;
        return true;
    }

    subscription->number = ++session->last_number;
    buffer_reset(&session->reply, MIB);
    add_replacing(&session->reply, reply->line, scan_find(reply->body, "subscription"),
                  subscription->number);
    if (session->reply.failed)
        return false;
    incoming_parse(buffer_text(&session->reply), reply);
    reply->request = subscription->request;
    return true;
}

/* Removes what `request` replaces or ends. */
static void supersede(struct session *session, const struct session_request *request)
{
    const bool ends = request->kind == SESSION_UNSUBSCRIBE;
    struct session_request **slot = &session->granted[ends ? SESSION_SUBSCRIPTION : request->kind];
    while (*slot && (ends ? (*slot)->number != request->number
                          : request->queue.bytes && !text_equal((*slot)->queue, request->queue)))
        slot = &(*slot)->next;
    remove_first(slot);
}

static bool note_reply(struct session *session, struct incoming *reply)
{
    struct session_request *request = session->unanswered;
    session->unanswered = request->next;
    const enum session_kind kind = request->kind;
    const int status = reply->is_error ? status_of_error(reply->body) : TIMERD_OK;
    if (kind == SESSION_NAMESPACE)
        session->namespace_failed = status != TIMERD_OK;

    /* What a request was to end has ended with the connection, even if no answer came. */
    const bool ends =
        kind == SESSION_UNSUBSCRIBE || (kind == SESSION_QUEUE && request->queue.bytes &&
                                        integer_or(request->params, "prefetch", 1) == 0);
    if (kind != SESSION_SUBSCRIPTION && (status == TIMERD_OK || (ends && status == TIMERD_AWAY)))
        supersede(session, request);
    if (ends || status != TIMERD_OK) {
        free(request);
        return true;
    }
    const bool is_noted =
        kind != SESSION_SUBSCRIPTION || open_subscription(session, request, reply);
    request->is_in_force = true;
    request->next = session->granted[kind];
    session->granted[kind] = request;
    return is_noted;
}

bool session_note_message(struct session *session, struct incoming *incoming)
{
    if (session->unanswered && session->unanswered->request == incoming->request)
        return note_reply(session, incoming);
    if (text_equal(incoming->method, TEXT("\"timer.fired\""))) {
        const int64_t serial = integer_or(incoming->body, "serial", 0);
        session->heard = serial > session->heard ? serial : session->heard;
    }
    return true;
}

/* 0, which no subscription has, if the program's number is for none. */
static int64_t daemon_number_of(const struct session *session, int64_t number)
{
    const struct session_request *subscription = session->granted[SESSION_SUBSCRIPTION];
    while (subscription && subscription->number != number)
        subscription = subscription->next;
    return subscription ? subscription->daemon_number : 0;
}

bool session_renumber(const struct session *session, struct buffer *output, size_t start,
                      int64_t request)
{
    if (!session->is_renumbered || !session->unanswered ||
        session->last_unanswered->request < request)
        return true;
    struct buffer lines = {0};
    const struct session_request *noted = session->unanswered;
    for (size_t at = start; at < output->length; request++) {
        const char *end = memchr(output->bytes + at, '\n', output->length - at);
        const struct text line = {output->bytes + at, (size_t)(end + 1 - output->bytes) - at};
        at += line.length;
        while (noted->next && noted->request < request)
            noted = noted->next;
        if (noted->request == request && noted->kind == SESSION_UNSUBSCRIBE && noted->number > 0)
            add_replacing(&lines, line, scan_find(scan_find(line, "params"), "subscription"),
                          daemon_number_of(session, noted->number));
        else
            buffer_add(&lines, line);
    }
    output->length = start;
    buffer_add(output, buffer_text(&lines));
    const bool is_whole = !lines.failed && !output->failed;
    buffer_free(&lines);
    return is_whole;
}

void session_lapse(struct session *session)
{
    spread_heard(session);
    session->is_renumbered = true;
    for (struct session_request *request = NULL; (request = session_next(session, request));) {
        request->is_in_force = false;
        request->daemon_number = 0;
    }
}

/* Queues come last: a connection that is given up after it has been assigned a job costs that job
 * an attempt. */
struct session_request *session_next(const struct session *session,
                                     const struct session_request *previous)
{
    if (previous && previous->next)
        return previous->next;
    for (size_t kind = previous ? previous->kind + 1 : 0; kind < COUNT_OF(session->granted); kind++)
        if (session->granted[kind])
            return session->granted[kind];
    return NULL;
}

const char *session_method(const struct session_request *request)
{
    return methods[request->kind];
}

void session_put_params(const struct session_request *request, struct buffer *params)
{
    const bool resumes = request->kind == SESSION_SUBSCRIPTION && request->serial >= 0;
    struct scanner members = scanner_of(request->params);
    const bool is_object = scan_open(&members, '{');
    for (struct text quoted; is_object && scan_member(&members, &quoted);) {
        struct word_room room;
        char key[sizeof room.bytes];
        const struct text word = scan_word(quoted, &room);
        snprintf(key, sizeof key, "%.*s", TEXT_ARGS(word));
        const struct text value = scan_value(&members);
        if (!resumes || (strcmp(key, "resume") != 0 && strcmp(key, "since") != 0))
            put_json(params, key, value);
    }
    if (resumes)
        put_integer(params, "resume", request->serial);
}

bool session_note_restored(struct session *session, struct session_request *request,
                           struct text result)
{
    spread_heard(session);
    if (request->kind == SESSION_SUBSCRIPTION &&
        integer_or(result, "serial", 0) < request->serial) {
        for (request = session->granted[SESSION_SUBSCRIPTION]; request; request = request->next)
            if (!request->is_in_force && request->serial > 0)
                request->serial = 0;
        return false;
    }
    request->daemon_number = integer_or(result, "subscription", 0);
    request->is_in_force = true;
    return true;
}
