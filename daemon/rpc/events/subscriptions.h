/* Who wants to hear of which timers. Each pattern can be found in two ways: among all of its
 * namespace's, for a live event, and among its connection's alone, for a replay. */
#pragma once

#include "daemon/rpc/events/topics.h"

struct session;

/* A namespace's. It starts zeroed, but for topics_init. */
struct subscriptions {
    struct topics topics;
    size_t interested[INTEREST_COUNT]; /* subscriptions */
};

/* A connection's. */
struct subscriber {
    struct session *session;
    struct table by_number;
    struct table names;    /* one watch for each pattern with no star */
    struct list wildcards; /* the watches of all other patterns */
    uint32_t wildcard_count;
    size_t holdings; /* subscriptions and watches */
    uint64_t last_number;
};

struct subscription {
    struct table_link link;
    bool wants[INTEREST_COUNT];
    bool is_active;      /* not while it is being built or taken apart */
    uint8_t common_head; /* how many bytes all its patterns start with, before any star */
    uint64_t number;
    uint64_t after_serial; /* it has been sent the matching firings after this one */
    struct subscriber *subscriber;
    struct watch *watches;
};

/* One pattern of a subscription. */
struct watch {
    struct table_link link; /* in its subscriber's names, unless a twin stands there for it */
    bool has_middle;        /* between two stars, so that fitting its topic is not enough */
    struct list ring;       /* with its twins, or in its subscriber's wildcards */
    struct filing filing;
    struct subscription *subscription;
    struct watch *next; /* of the same subscription */
    char pattern[];
};

void subscriptions_init_subscriber(struct subscriber *subscriber, struct session *session,
                                   const struct hash_seed *seed);

/* It must be empty. */
void subscriptions_free_subscriber(struct subscriber *subscriber);

struct subscription *subscriptions_new(struct subscriptions *all, struct subscriber *subscriber,
                                       const bool wants[static INTEREST_COUNT],
                                       struct fault *fault);
bool subscriptions_add(struct subscriptions *all, struct subscription *subscription,
                       struct text pattern, struct fault *fault);

/* Gives it its number. */
void subscriptions_activate(struct subscription *subscription, uint64_t after_serial);

struct subscription *subscriptions_find(const struct subscriber *subscriber, uint64_t number);

/* Stops it and takes one pattern off; or frees it, and is false. */
bool subscriptions_shrink(struct subscriptions *all, struct subscription *subscription);

/* One step among all who may want an event; false at the end. `match` is NULL if it found none. */
bool subscriptions_walk_on(struct topics_walk *walk, const struct subscription **match);

/* The same among one connection's patterns, which must not change meanwhile. */
struct own_walk {
    struct text name;
    const struct list *wildcards;
    const struct list *wildcard; /* the next to try */
    const struct list *twins;
    const struct list *twin; /* the next, or NULL */
};

void subscriptions_start_own_walk(struct own_walk *walk, const struct subscriber *subscriber,
                                  struct text name);
bool subscriptions_own_walk_on(struct own_walk *walk, const struct subscription **match);
