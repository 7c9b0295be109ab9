/* A namespace as its clients see it: their subscriptions, its recent firings and its statistics. */
#pragma once

#include "daemon/rpc/events/audit.h"
#include "daemon/rpc/events/lateness.h"
#include "daemon/rpc/events/replay.h"
#include "daemon/rpc/service.h"

/* How far the sending of the space's events has come. */
struct delivery {
    uint32_t event; /* its index */
    bool has_begun;
    bool is_heard;
    uint64_t stamp; /* marks the sessions that have it, so that none gets it twice */
    struct topics_walk audience;
    struct buffer line; /* encoded once, for all of them */
};

struct tenant {
    struct service *service;
    struct space *space;
    struct list link;    /* in the service's tenants */
    struct list in_line; /* for a turn */

    struct list runnable;  /* sessions with something to do */
    struct list unflushed; /* sessions with something to write */
    /* Whose request has taken effect, and must be answered before anything else happens here. */
    struct session *answering;
    bool requests_are_next;
    uint32_t prompt_clearing; /* steps of clearing up that come before any request */
    uint32_t listings;

    struct subscriptions subscriptions;
    struct recent recent;
    struct delivery delivery;
    struct replay replay;
    struct audit audit;

    struct kept_name account; /* the name that its uid last resolved to */
    bool is_being_looked_up;

    uint32_t sessions;
    uint64_t fired;
    uint64_t dropped;
    uint64_t unheard;
    struct lateness lateness;
};

/* Finds or makes it; NULL if out of memory. */
struct tenant *tenant_of_space(struct service *service, struct space *space);
void tenant_free(struct tenant *tenant);

/* Frees it and its space, if they are unused. */
void tenant_forget_if_unused(struct tenant *tenant);

/* Puts it in line for a turn. */
static inline void tenant_wake(struct tenant *tenant)
{
    if (list_is_empty(&tenant->in_line))
        list_append(&tenant->service->ready, &tenant->in_line);
}

/* Sends and clears the space's events. False if the slice ran out first. */
bool tenant_deliver(struct tenant *tenant);
