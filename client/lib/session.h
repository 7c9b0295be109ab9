/* A connection's session: its namespace, subscriptions and queues. The requests that made these
 * last only as long as the connection, so a new one must make them again. */
#pragma once

#include "client/lib/incoming.h"
#include "proto/buffer.h"

enum session_kind {
    SESSION_NAMESPACE,
    SESSION_SUBSCRIPTION,
    SESSION_QUEUE,
    SESSION_UNSUBSCRIBE, /* only ever unanswered */
};

struct session_request {
    struct session_request *next;
    enum session_kind kind;
    int64_t request;
    int64_t number;        /* of a subscription, as the program knows it */
    int64_t daemon_number; /* the same on this connection; 0 until it has been made there */
    int64_t serial;        /* where a subscription resumes; -1 while its `since` says that */
    bool is_in_force;      /* on this connection */
    struct text queue;     /* decoded */
    struct text params;
    char room[]; /* for those two */
};

/* Starts zeroed. */
struct session {
    struct session_request *unanswered; /* oldest first */
    struct session_request *last_unanswered;
    struct session_request *granted[SESSION_UNSUBSCRIBE]; /* a list for each kind */
    bool namespace_failed; /* the latest namespace.use did, so the daemon denies all else */
    bool is_renumbered;    /* the daemon's subscription numbers may differ from the program's */
    int64_t last_number;
    int64_t heard; /* the highest serial that the subscriptions have not been told of; or 0 */
    struct buffer reply;
};

void session_free(struct session *session);

/* Notes a request if it bears on the session. False if out of memory. */
bool session_note_request(struct session *session, int64_t request, const char *method,
                          struct text params);

/* Takes back the latest request, which was never sent. */
void session_withdraw(struct session *session, int64_t request);

/* Notes a reply or a firing. A subscribe's reply is rewritten if its number would be one that the
 * program has had before. False if out of memory. */
bool session_note_message(struct session *session, struct incoming *incoming);

/* Puts this connection's subscription numbers into the unsubscribes among the unsent requests that
 * `output` has from `start` on, the first of which is `request`. False if out of memory. */
bool session_renumber(const struct session *session, struct buffer *output, size_t start,
                      int64_t request);

/* The connection has ended, and with it the effect of every request. */
void session_lapse(struct session *session);

void session_keep_only_namespace(struct session *session);

/* The request to make again after `previous`, which is NULL for the first. NULL after the last. */
struct session_request *session_next(const struct session *session,
                                     const struct session_request *previous);

const char *session_method(const struct session_request *request);

/* Puts the params with which to make it again into an empty buffer. */
void session_put_params(const struct session_request *request, struct buffer *params);

/* Notes that it was granted again. False if the daemon's serials have gone back, as they do with a
 * new store: all that it remembers is then news, which only a new connection can ask for. */
bool session_note_restored(struct session *session, struct session_request *request,
                           struct text result);
