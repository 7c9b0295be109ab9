/* One request in progress, as its handler sees it. A handler does a bounded amount of work; if
 * there is more, it sets `step` and keeps its place in `task`. Arguments last only for the handler
 * itself, but spans of the line last for the whole call. */
#pragma once

#include "daemon/core/requests/tick.h"
#include "daemon/rpc/events/subscriptions.h"
#include "daemon/rpc/fake_time.h"
#include "daemon/rpc/methods/listing.h"
#include "daemon/rpc/methods/method.h"
#include "daemon/rpc/methods/namespace.h"
#include "daemon/rpc/wire/encode.h"

struct subscribing {
    struct subscription *subscription;
    struct scanner patterns;
    bool has_since;
    bool has_resume;
    nanos since;
    uint64_t resume;
};

struct previewing {
    nanos until;
    int64_t left;
    bool has_items;
};

struct listing_runs {
    struct listing listing; /* first, so that it takes turns with the listings */
    struct kept_name name;
    uint64_t before;
};

struct call {
    struct session *session;
    struct service *service;
    const struct method *method; /* NULL until the request is admitted */
    struct space *space;
    struct owner *owner;
    struct table_key guessed_name; /* for the handler, to spare hashing it again */
    struct buffer out;             /* the reply so far: a handler appends its result */
    size_t scratch;                /* bytes that the call holds beside that */
    size_t counted;                /* of both, as last charged to the connection */
    struct fault fault;
    void *owned; /* a block from malloc, or NULL, that is freed when the call ends */
    enum call_status (*step)(struct call *call);
    union {
        struct sweep sweep;
        struct tick tick;
        struct listing listing;
        struct subscribing subscribing;
        struct previewing previewing;
        struct advance advance;
        struct listing_runs runs;
        struct transferring transferring;
    } task;
};

/* Sets the call's fault and is CALL_REFUSED. */
#define CALL_REFUSE(call, ...) (fault_set(&(call)->fault, __VA_ARGS__), CALL_REFUSED)
#define CALL_REFUSE_NO_MEMORY(call) ((void)REFUSE_NO_MEMORY(&(call)->fault), CALL_REFUSED)

/* Charges the connection for what the call holds so far, and says whether it may take more. A reply
 * that can grow large must ask as it grows, and then end its page or be refused. */
bool call_has_room(struct call *call);

/* For a reply that cannot be paged. Refuses it if it is large and there is no room for it. */
bool call_check_room(struct call *call, const char *param);

enum call_status call_answer_count(struct call *call, uint64_t count);

static inline enum call_status call_continue(struct call *call,
                                             enum call_status (*step)(struct call *call))
{
    call->step = step;
    return CALL_CONTINUES;
}

/* For a method whose variant is its sweep_action. */
enum call_status call_answer_sweep(struct call *call, const struct sweep *outcome);

/* Carries on with `task.sweep`, which has begun, and answers in that way. */
enum call_status call_sweep(struct call *call);

/* The zone that the argument names, or the local one. NULL if refused. */
const struct zone *call_zone(struct call *call, const struct arguments *arguments, int index);

/* The Unix time of an instant that was given. `zone` may be NULL for the local one. */
bool call_instant(struct call *call, const struct arguments *arguments, int index,
                  const struct zone *zone, nanos *time);
