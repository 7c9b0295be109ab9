/* What the library's files share. Calls go one way: from the typed calls to request.c, then to
 * connection.c, reconnect.c and session.c, and from any of them to the rest. */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "client/lib/reconnect.h"
#include "client/lib/timerd.h"
#include "proto/buffer.h"
#include "proto/fault.h"
#include "proto/lines.h"
#include "proto/moment.h"
#include "proto/protocol.h"

struct timerd {
    int fd; /* -1 while the daemon is away */
    struct sockaddr_un address;
    uid_t daemon_uid;
    int timeout_ms;
    bool async;
    bool closed_for_writing;
    bool is_lost;      /* for good */
    struct fault loss; /* why */

    int64_t requests;   /* made so far */
    int64_t replies;    /* read from the socket, or given up, so far */
    int64_t maybe_sent; /* no byte of a request after this one has been written */
    struct buffer params;
    struct buffer output;
    size_t written; /* of `output` */

    struct lines input;
    struct buffer held; /* messages that came during a call: each a `struct held`, then its line */
    size_t held_start;

    struct buffer result;
    struct timerd_event event;
    struct buffer event_strings;
    struct fault error;

    struct session session;
    struct reconnect reconnect;
};

/* outgoing.c: appends a request whose parts have been checked. `params` may be absent. */
void outgoing_add_line(struct buffer *out, int64_t id, const char *method, struct text params);

/* socket.c: connects, and tells who runs the daemon; -1 with errno on failure. It waits only while
 * the daemon's backlog is full, and then only if it `may_wait`. */
int socket_open(const struct sockaddr_un *address, bool may_wait, uid_t *uid);

/* Records why a call failed, and is `status`, for `return STATUS_FAIL(...)`. */
#define STATUS_FAIL(timerd, status, param, ...)                                                    \
    (fault_set(&(timerd)->error, FAULT_INTERNAL, param, __VA_ARGS__), (status))

/* Gives the connection up for good, and says why. */
#define STATUS_END(timerd, ...)                                                                    \
    ((timerd)->is_lost = true, fault_set(&(timerd)->loss, FAULT_INTERNAL, NULL, __VA_ARGS__))

/* status.c: the two commonest failures. */
int status_no_memory(struct timerd *timerd);
int status_lost(struct timerd *timerd);

/* The status that a JSON-RPC error object stands for; the second also records it. */
int status_of_error(struct text error);
int status_fail_with(struct timerd *timerd, struct text error);

/* connection.c: writes as much of `output` as the socket takes now. */
void connection_flush(struct timerd *timerd);

/* Drops the unread firings of the timers that a cancel has removed. `id` may be 0. */
void connection_drop_firings(struct timerd *timerd, const char *match, int64_t id);

/* Waits for the reply to `request`, holding back what comes before it. */
int connection_await(struct timerd *timerd, int64_t request, struct incoming *reply);

/* request.c: builds the params of a typed call. The first failure sticks, and is returned by
 * request_finish(). */
struct request {
    struct timerd *timerd;
    int status;
};

struct request request_start(struct timerd *timerd);

/* Each leaves out a value that is NULL. */
void request_string(struct request *request, const char *key, const char *value);
void request_json(struct request *request, const char *key, const char *value);

/* Adds the members of a JSON object, which a refusal calls `what`. */
void request_members(struct request *request, const char *what, const char *object);

void request_integer(struct request *request, const char *key, int64_t value);
void request_seconds(struct request *request, const char *key, nanos value);

/* Copies a `struct timerd_KIND` from a caller that was built against any version of the header. It
 * starts with its size, which is at least `first_size`. `copy` must be zeroed. */
int request_copy_struct(struct timerd *timerd, const char *kind, const void *given,
                        size_t first_size, void *copy, size_t size);

/* Makes the call. `result` stays absent unless a reply was waited for and is no error. */
int64_t request_finish(struct request *request, const char *method, struct text *result);
