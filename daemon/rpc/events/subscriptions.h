/* Who wants to hear of which timers. Patterns that are a name, or lie within one group, are found
 * by lookup; only the rest are tried against every event. */
#pragma once

#include "daemon/core/space.h"

struct session;

enum interest {
    INTEREST_FIRINGS,
    INTEREST_CHANGES,
    INTEREST_RUNS,
    INTEREST_COUNT,
};

/* A namespace's. */
struct subscriptions {
    struct quota *quota;
    struct table topics;               /* by name, or by "GROUP/" */
    struct list elsewhere;             /* watches with no topic */
    size_t interested[INTEREST_COUNT]; /* subscriptions */
};

/* A connection's. */
struct subscriber {
    struct session *session;
    struct table by_number;
    uint64_t last_number;
    uint32_t wildcards;
};

struct subscription {
    struct table_link link;
    bool wants[INTEREST_COUNT];
    bool is_active; /* not while it is being built or taken apart */
    uint64_t number;
    uint64_t after_serial; /* it has been sent the matching firings after this one */
    struct subscriber *subscriber;
    struct watch *watches;
};

/* One pattern of a subscription. */
struct watch {
    struct list link;
    struct subscription *subscription;
    struct watch *next; /* of the same subscription */
    struct topic *topic;
    bool needs_match; /* having its topic is not enough */
    uint8_t length;
    char pattern[];
};

void subscriptions_init(struct subscriptions *all, struct space *space);
void subscriptions_init_subscriber(struct subscriber *subscriber, struct session *session,
                                   const struct hash_seed *seed);

/* Both must be empty. */
void subscriptions_free(struct subscriptions *all);
void subscriptions_free_subscriber(struct subscriber *subscriber);

struct subscription *subscriptions_new(struct subscriptions *all, struct subscriber *subscriber,
                                       const bool wants[static INTEREST_COUNT],
                                       struct fault *fault);
bool subscriptions_add(struct subscriptions *all, struct subscription *subscription,
                       struct text pattern, struct fault *fault);

/* Gives it its number. */
void subscriptions_activate(struct subscription *subscription, uint64_t after_serial);

struct subscription *subscriptions_find(const struct subscriber *subscriber, uint64_t number);

/* The subscriber's next one, or NULL. */
struct subscription *subscriptions_after(const struct subscriber *subscriber,
                                         struct table_cursor *cursor);

/* Stops it and takes one pattern off; or frees it, and is false. */
bool subscriptions_shrink(struct subscriptions *all, struct subscription *subscription);

/* A walk over the watches that might match one name. Subscriptions must not change during it. */
struct audience {
    struct text name;
    const struct list *heads[3];
    size_t heads_left;
    const struct list *at;
};

void subscriptions_start_audience(struct audience *audience, const struct subscriptions *all,
                                  struct text name);

/* Tries the next watch, and is false if there is none. `subscription` is NULL unless it matches. */
bool subscriptions_next_in_audience(struct audience *audience,
                                    const struct subscription **subscription);
