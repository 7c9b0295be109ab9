/* One connection: its input, its output, and when each may move. dispatch.h handles its requests.
 *
 * A session reads and writes only in its namespace's turn. The server just says when the transport
 * has become readable or writable again. */
#pragma once

#include <sys/types.h>

#include "daemon/rpc/methods/call.h"
#include "daemon/rpc/service.h"
#include "daemon/rpc/wire/outbox.h"
#include "proto/lines.h"

/* What `read` and `write` give instead of a count. At the end of input, `read` gives GONE. */
enum {
    TRANSPORT_WOULD_BLOCK = -1,
    TRANSPORT_GONE = -2,
};

/* None of these may block or call back. */
struct transport {
    ssize_t (*read)(void *context, char *bytes, size_t size);
    ssize_t (*write)(void *context, const struct iovec *vectors, int count);
    void (*close)(void *context); /* the session is gone */
};

/* For a session that applies requests on behalf of someone who cannot read replies. Both calls get
 * the transport's context, in the same step as the request's handler. */
struct overseer {
    /* May refuse a request that has been decoded, by setting the call's fault. */
    bool (*admit)(void *context, struct call *call, const struct arguments *arguments);
    /* Hears how each request has ended. `refusal` is NULL if it was not refused. */
    void (*conclude)(void *context, struct call *call, const struct fault *refusal);
};

struct peer {
    bool is_local; /* if not, nothing is known of it */
    int32_t pid;
    uint32_t uid;
    uint32_t gid;
    const uint32_t *groups; /* borrowed until `close` */
    size_t group_count;
};

static inline bool peer_is_in_group(const struct peer *peer, uint32_t gid)
{
    for (size_t i = 0; i < peer->group_count; i++)
        if (peer->groups[i] == gid)
            return true;
    return peer->gid == gid;
}

enum session_stage {
    SESSION_READING,
    SESSION_IN_BATCH,
    SESSION_LEAVING,  /* no more requests: its subscriptions are being removed */
    SESSION_DRAINING, /* only output is left */
};

struct session {
    struct tenant *tenant;
    struct account *account;
    struct peer peer;
    const struct transport *transport;
    const struct overseer *overseer; /* may be set after session_open */
    void *context;
    struct list link;      /* in the service's sessions */
    struct list runnable;  /* in its tenant's */
    struct list unflushed; /* in its tenant's */
    struct list holding;   /* in the service's */
    struct list waiting;   /* in its account's */
    struct list parked;    /* among the calls that wait for the same thing */
    enum session_stage stage;
    uint32_t unflushed_jobs;

    bool is_readable;
    bool is_write_blocked;
    bool is_stalled;  /* it takes no request until some of its output has gone */
    bool has_hung_up; /* so what is left to read is bounded */
    bool is_deaf;     /* its output cannot be delivered, and is thrown away */
    bool is_broken;   /* a reply was lost for want of memory, so it must close */
    bool awaits_tail; /* of a line that is too long, whose start had no id */
    struct lines input;
    struct outbox outbox;
    size_t buffered;  /* as charged to its account */
    uint64_t dropped; /* notifications, since the last that was sent */
    struct subscriber subscriber;
    struct patience patience;
    uint64_t stamp; /* of the last event that it was sent */

    uint64_t awaited_lookup;  /* if not 0, it takes no step until that one is answered */
    bool has_called;          /* any method but namespace.use */
    bool is_denied;           /* a namespace.use was refused, and none has succeeded since */
    struct owner *next_owner; /* in the namespace that it moves to once that is answered */

    struct text line;      /* that is being dealt with, or empty. No input is read meanwhile */
    struct parser *parser; /* of that line, or NULL */
    struct scanner batch;
    size_t batch_requests;
    size_t batch_bytes;
    bool wants_reply;
    struct reply reply;
    struct call call;
    struct table_cursor leaving; /* among its subscriptions */
};

/* NULL if refused; the transport is then the caller's to close. */
struct session *session_open(struct service *service, const struct peer *peer,
                             const struct transport *transport, void *context, struct fault *fault);

/* Call after the transport's `read` gave WOULD_BLOCK, once it no longer would. */
void session_readable(struct session *session, bool has_hung_up);

/* For a transport whose link has broken while the client may live on, so that its leases stand.
 * It may be called from inside `read` or `write`. */
void session_lose_link(struct session *session);

/* The rest is for rpc's own files. */

void session_free(struct session *session);
void session_begin_leaving(struct session *session);
void session_give_up_overdraft(struct session *session);

/* One step of removing its subscriptions; false once there are none. */
bool session_unsubscribe_some(struct session *session);

/* For namespace.use. The move is made once the reply has been queued. */
bool session_prepare_move(struct session *session, struct space_key key);
void session_finish_move(struct session *session);
