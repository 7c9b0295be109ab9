#include "daemon/rpc/events/subscriptions.h"

#include <assert.h>

#include "daemon/core/core.h"
#include "proto/name.h"

struct topic {
    struct table_link link;
    struct list watches;
    char key[];
};

void subscriptions_init(struct subscriptions *all, struct space *space)
{
    *all = (struct subscriptions){.quota = &space->quota};
    table_init(&all->topics, offsetof(struct topic, key), &space->core->seed);
    list_init(&all->elsewhere);
}

void subscriptions_free(struct subscriptions *all)
{
    table_free(&all->topics, NULL);
}

void subscriptions_init_subscriber(struct subscriber *subscriber, struct session *session,
                                   const struct hash_seed *seed)
{
    *subscriber = (struct subscriber){.session = session};
    table_init(&subscriber->by_number, offsetof(struct subscription, number), seed);
}

void subscriptions_free_subscriber(struct subscriber *subscriber)
{
    table_free(&subscriber->by_number, NULL);
}

/* A group with its slash, which no name can be. */
static struct text group_key(struct text group)
{
    return (struct text){group.bytes, group.bytes ? group.length + 1 : 0};
}

static struct topic *find_or_make_topic(struct subscriptions *all, struct text text,
                                        struct fault *fault)
{
    const struct table_key key = table_key(&all->topics, text);
    struct topic *topic = table_lookup(&all->topics, key);
    if (topic)
        return topic;
    topic = quota_allocate(all->quota, sizeof *topic + text.length, fault);
    if (!topic)
        return NULL;
    list_init(&topic->watches);
    table_label(&all->topics, topic, key);
    table_insert(&all->topics, &topic->link);
    return topic;
}

struct subscription *subscriptions_new(struct subscriptions *all, struct subscriber *subscriber,
                                       const bool wants[static INTEREST_COUNT], struct fault *fault)
{
    struct subscription *subscription = quota_allocate(all->quota, sizeof *subscription, fault);
    if (!subscription)
        return NULL;
    *subscription = (struct subscription){.subscriber = subscriber};
    for (int interest = 0; interest < INTEREST_COUNT; interest++) {
        subscription->wants[interest] = wants[interest];
        all->interested[interest] += wants[interest];
    }
    return subscription;
}

bool subscriptions_add(struct subscriptions *all, struct subscription *subscription,
                       struct text pattern, struct fault *fault)
{
    assert(pattern.bytes);
    const bool is_wildcard = pattern_has_wildcard(pattern);
    if (is_wildcard && subscription->subscriber->wildcards == LIMIT_WILDCARD_PATTERNS)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "a connection can have at most %d patterns with '*'; use fewer, wider ones",
                      LIMIT_WILDCARD_PATTERNS);
    struct watch *watch = quota_allocate(all->quota, sizeof *watch + pattern.length, fault);
    if (!watch)
        return false;
    const struct text key = is_wildcard ? group_key(pattern_group(pattern)) : pattern;
    struct topic *topic = key.bytes ? find_or_make_topic(all, key, fault) : NULL;
    if (key.bytes && !topic) {
        quota_free(all->quota, watch, sizeof *watch + pattern.length);
        return false;
    }

    *watch = (struct watch){
        .subscription = subscription,
        .next = subscription->watches,
        .topic = topic,
        .needs_match = pattern.length > key.length + 1,
        .length = (uint8_t)pattern.length,
    };
    memcpy(watch->pattern, pattern.bytes, pattern.length);
    list_init(&watch->link);
    list_append(topic ? &topic->watches : &all->elsewhere, &watch->link);
    subscription->watches = watch;
    subscription->subscriber->wildcards += is_wildcard;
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

struct subscription *subscriptions_after(const struct subscriber *subscriber,
                                         struct table_cursor *cursor)
{
    return table_next(&subscriber->by_number, cursor);
}

bool subscriptions_shrink(struct subscriptions *all, struct subscription *subscription)
{
    if (subscription->is_active)
        table_remove(&subscription->subscriber->by_number, &subscription->link);
    subscription->is_active = false;
    struct watch *watch = subscription->watches;
    if (!watch) {
        for (int interest = 0; interest < INTEREST_COUNT; interest++)
            all->interested[interest] -= subscription->wants[interest];
        quota_free(all->quota, subscription, sizeof *subscription);
        return false;
    }

    struct topic *topic = watch->topic;
    subscription->watches = watch->next;
    subscription->subscriber->wildcards -=
        pattern_has_wildcard((struct text){watch->pattern, watch->length});
    list_remove(&watch->link);
    quota_free(all->quota, watch, sizeof *watch + watch->length);
    if (topic && list_is_empty(&topic->watches)) {
        table_remove(&all->topics, &topic->link);
        quota_free(all->quota, topic, sizeof *topic + topic->link.length);
    }
    return true;
}

static void include_topic(struct audience *audience, const struct subscriptions *all,
                          struct text key)
{
    const struct topic *topic = key.bytes ? table_find(&all->topics, key) : NULL;
    if (topic)
        audience->heads[audience->heads_left++] = &topic->watches;
}

void subscriptions_start_audience(struct audience *audience, const struct subscriptions *all,
                                  struct text name)
{
    audience->name = name;
    audience->heads[0] = &all->elsewhere;
    audience->heads_left = 1;
    if (all->topics.count > 0) {
        include_topic(audience, all, name);
        include_topic(audience, all, group_key(name_group(name)));
    }
    audience->at = audience->heads[audience->heads_left - 1]->next;
}

bool subscriptions_next_in_audience(struct audience *audience,
                                    const struct subscription **subscription)
{
    while (audience->at == audience->heads[audience->heads_left - 1]) {
        if (audience->heads_left == 1)
            return false;
        audience->at = audience->heads[--audience->heads_left - 1]->next;
    }
    const struct watch *watch = CONTAINER_OF(audience->at, struct watch, link);
    audience->at = audience->at->next;
    const bool matches =
        !watch->needs_match ||
        pattern_match((struct text){watch->pattern, watch->length}, audience->name);
    *subscription = matches && watch->subscription->is_active ? watch->subscription : NULL;
    return true;
}
