/* A connection's standing requests: those whose effect lasts as long as it does, and which a new
 * connection must therefore make again. They are its namespace, subscriptions and queues. */
#pragma once

#include "client/lib/incoming.h"
#include "proto/buffer.h"

enum standing_kind {
    STANDING_NAMESPACE,
    STANDING_SUBSCRIPTION,
    STANDING_QUEUE,
    STANDING_UNSUBSCRIBE, /* only ever unanswered */
};

struct standing_request {
    struct standing_request *next;
    enum standing_kind kind;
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
struct standing {
    struct standing_request *unanswered; /* oldest first */
    struct standing_request *last_unanswered;
    struct standing_request *granted[STANDING_UNSUBSCRIBE]; /* a list for each kind */
    bool namespace_failed; /* the latest namespace.use did, so the daemon denies all else */
    bool is_renumbered;    /* the daemon's subscription numbers may differ from the program's */
    int64_t last_number;
    int64_t heard; /* the highest serial that the subscriptions have not been told of; or 0 */
    struct buffer reply;
};

void standing_free(struct standing *standing);

/* Notes a request if it is a standing one. False if out of memory. */
bool standing_note_request(struct standing *standing, int64_t request, const char *method,
                           struct text params);

/* Takes back the latest request, which was never sent. */
void standing_withdraw(struct standing *standing, int64_t request);

/* Notes a reply or a firing. A subscribe's reply is rewritten if its number would be one that the
 * program has had before. False if out of memory. */
bool standing_note_message(struct standing *standing, struct incoming *incoming);

/* Puts this connection's subscription numbers into the unsubscribes among the unsent requests that
 * `output` has from `start` on, the first of which is `request`. False if out of memory. */
bool standing_renumber(const struct standing *standing, struct buffer *output, size_t start,
                       int64_t request);

/* The connection has ended, and with it the effect of every request. */
void standing_lapse(struct standing *standing);

void standing_keep_only_namespace(struct standing *standing);

/* The request to make again after `previous`, which is NULL for the first. NULL after the last. */
struct standing_request *standing_next(const struct standing *standing,
                                       const struct standing_request *previous);

const char *standing_method(const struct standing_request *request);

/* Puts the params with which to make it again into an empty buffer. */
void standing_put_params(const struct standing_request *request, struct buffer *params);

/* Notes that it was granted again. False if the daemon's serials have gone back, as they do with a
 * new store: all that it remembers is then news, which only a new connection can ask for. */
bool standing_note_restored(struct standing *standing, struct standing_request *request,
                            struct text result);
