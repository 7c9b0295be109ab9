#include "daemon/rpc/events/subscriptions.h"

#include "daemon/core/requests/core.h"
#include "proto/name.h"

/* A connection can have this many subscriptions and patterns even in a namespace that is full,
 * since those who watch it may be the ones to empty it. */
#define ASSURED_HOLDINGS 32

void subscriptions_init_subscriber(struct subscriber *subscriber, struct session *session,
                                   const struct hash_seed *seed)
{
    *subscriber = (struct subscriber){.session = session};
    table_init(&subscriber->by_number, offsetof(struct subscription, number), seed);
    table_init(&subscriber->names, offsetof(struct watch, pattern), seed);
    list_init(&subscriber->wildcards);
}

void subscriptions_free_subscriber(struct subscriber *subscriber)
{
    table_free(&subscriber->by_number, NULL);
    table_free(&subscriber->names, NULL);
}

static void *allocate(struct subscriptions *all, struct subscriber *subscriber, size_t size,
                      struct fault *fault)
{
    const bool is_assured = subscriber->holdings < ASSURED_HOLDINGS;
    void *memory = is_assured ? topics_allocate(&all->topics, size)
                              : quota_allocate(all->topics.quota, size, fault);
    if (!memory && is_assured)
        (void)REFUSE_NO_MEMORY(fault);
    subscriber->holdings += memory != NULL;
    return memory;
}

static void release(struct subscriptions *all, struct subscriber *subscriber, void *memory,
                    size_t size)
{
    subscriber->holdings--;
    quota_free(all->topics.quota, memory, size);
}

struct subscription *subscriptions_new(struct subscriptions *all, struct subscriber *subscriber,
                                       const bool wants[static INTEREST_COUNT], struct fault *fault)
{
    struct subscription *subscription = allocate(all, subscriber, sizeof *subscription, fault);
    if (!subscription)
        return NULL;
    *subscription = (struct subscription){.subscriber = subscriber, .common_head = UINT8_MAX};
    for (int interest = 0; interest < INTEREST_COUNT; interest++) {
        subscription->wants[interest] = wants[interest];
        all->interested[interest] += wants[interest];
    }
    return subscription;
}

static struct text pattern_of(const struct watch *watch)
{
    return (struct text){watch->pattern, watch->link.length};
}

static void shorten_common_head(struct subscription *subscription, struct text pattern)
{
    const char *other = subscription->watches ? subscription->watches->pattern : pattern.bytes;
    uint8_t length = 0;
    while (length < subscription->common_head && length < pattern.length &&
           pattern.bytes[length] != '*' && pattern.bytes[length] == other[length])
        length++;
    subscription->common_head = length;
}

static void list_watch(struct subscriber *subscriber, struct watch *watch, struct text pattern)
{
    const struct table_key key = table_key(&subscriber->names, pattern);
    struct watch *twin = table_lookup(&subscriber->names, key);
    table_label(&subscriber->names, watch, key);
    list_init(&watch->ring);
    if (pattern_has_wildcard(pattern)) {
        list_append(&subscriber->wildcards, &watch->ring);
        subscriber->wildcard_count++;
    } else if (twin) {
        list_append(&twin->ring, &watch->ring);
    } else {
        table_insert(&subscriber->names, &watch->link);
    }
}

static void unlist_watch(struct subscriber *subscriber, struct watch *watch)
{
    subscriber->wildcard_count -= pattern_has_wildcard(pattern_of(watch));
    if (table_find(&subscriber->names, pattern_of(watch)) == watch) {
        table_remove(&subscriber->names, &watch->link);
        if (!list_is_empty(&watch->ring))
            table_insert(&subscriber->names,
                         &CONTAINER_OF(watch->ring.next, struct watch, ring)->link);
    }
    list_remove(&watch->ring);
}

bool subscriptions_add(struct subscriptions *all, struct subscription *subscription,
                       struct text pattern, struct fault *fault)
{
    struct subscriber *subscriber = subscription->subscriber;
    const char *star = memchr(pattern.bytes, '*', pattern.length);
    if (star && subscriber->wildcard_count == LIMIT_WILDCARD_PATTERNS)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "a connection can have at most %d patterns with '*'; use fewer, wider ones",
                      LIMIT_WILDCARD_PATTERNS);
    struct watch *watch = allocate(all, subscriber, sizeof *watch + pattern.length, fault);
    if (!watch)
        return false;
    *watch = (struct watch){
        .has_middle = star != memrchr(pattern.bytes, '*', pattern.length),
        .subscription = subscription,
        .next = subscription->watches,
    };
    if (!topics_add(&all->topics, &watch->filing, pattern, subscription->wants)) {
        release(all, subscriber, watch, sizeof *watch + pattern.length);
        return REFUSE_NO_MEMORY(fault);
    }
    list_watch(subscriber, watch, pattern);
    shorten_common_head(subscription, pattern);
    subscription->watches = watch;
    return true;
}

static struct text bytes_of(const uint64_t *number)
{
    return (struct text){(const char *)number, sizeof *number};
}

void subscriptions_activate(struct subscription *subscription, uint64_t after_serial)
{
    struct subscriber *subscriber = subscription->subscriber;
    struct table *table = &subscriber->by_number;
    subscriber->last_number++;
    table_label(table, subscription, table_key(table, bytes_of(&subscriber->last_number)));
    table_insert(table, &subscription->link);
    subscription->after_serial = after_serial;
    subscription->is_active = true;
}

struct subscription *subscriptions_find(const struct subscriber *subscriber, uint64_t number)
{
    return table_find(&subscriber->by_number, bytes_of(&number));
}

bool subscriptions_shrink(struct subscriptions *all, struct subscription *subscription)
{
    struct subscriber *subscriber = subscription->subscriber;
    if (subscription->is_active)
        table_remove(&subscriber->by_number, &subscription->link);
    subscription->is_active = false;
    struct watch *watch = subscription->watches;
    if (!watch) {
        for (int interest = 0; interest < INTEREST_COUNT; interest++)
            all->interested[interest] -= subscription->wants[interest];
        release(all, subscriber, subscription, sizeof *subscription);
        return false;
    }
    subscription->watches = watch->next;
    unlist_watch(subscriber, watch);
    topics_remove(&all->topics, &watch->filing);
    release(all, subscriber, watch, sizeof *watch + watch->link.length);
    return true;
}

bool subscriptions_walk_on(struct topics_walk *walk, const struct subscription **match)
{
    const struct filing *filing;
    if (!topics_walk_on(walk, &filing))
        return false;
    const struct watch *watch = filing ? CONTAINER_OF(filing, struct watch, filing) : NULL;
    const bool matches = watch && watch->subscription->is_active &&
                         (!watch->has_middle || pattern_match(pattern_of(watch), walk->name));
    *match = matches ? watch->subscription : NULL;
    return true;
}

void subscriptions_start_own_walk(struct own_walk *walk, const struct subscriber *subscriber,
                                  struct text name)
{
    const struct watch *named =
        subscriber->names.count > 0 ? table_find(&subscriber->names, name) : NULL;
    const struct list *twins = named ? &named->ring : NULL;
    *walk =
        (struct own_walk){name, &subscriber->wildcards, subscriber->wildcards.next, twins, twins};
}

bool subscriptions_own_walk_on(struct own_walk *walk, const struct subscription **match)
{
    if (walk->twin) {
        *match = CONTAINER_OF(walk->twin, struct watch, ring)->subscription;
        walk->twin = walk->twin->next == walk->twins ? NULL : walk->twin->next;
        return true;
    }
    if (walk->wildcard == walk->wildcards)
        return false;
    const struct watch *watch = CONTAINER_OF(walk->wildcard, struct watch, ring);
    walk->wildcard = walk->wildcard->next;
    *match = pattern_match(pattern_of(watch), walk->name) ? watch->subscription : NULL;
    return true;
}
