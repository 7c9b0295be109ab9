#include "daemon/rpc/events/topics.h"

#include <stdlib.h>

#include "daemon/core/requests/core.h"

struct outline {
    uint8_t head;
    uint8_t tail;
    bool head_ends_in_slash; /* as most do, which rules most names out without a lookup */
};

struct shape {
    struct table_link link;
    struct outline outline;
    struct list in_list;
    struct list topics;
};

struct topic {
    struct table_link link;
    struct shape *shape; /* NULL for a name */
    struct list in_shape;
    struct list filings[INTEREST_COUNT];
    char key[]; /* a name, or a head, a star and a tail */
};

void topics_init(struct topics *topics, struct space *space)
{
    *topics = (struct topics){.quota = &space->quota};
    table_init(&topics->by_key, offsetof(struct topic, key), &space->core->seed);
    table_init(&topics->shapes, offsetof(struct shape, outline), &space->core->seed);
    list_init(&topics->shape_list);
}

void topics_free(struct topics *topics)
{
    table_free(&topics->by_key, NULL);
    table_free(&topics->shapes, NULL);
}

void *topics_allocate(struct topics *topics, size_t size)
{
    void *memory = malloc(size);
    if (memory)
        quota_force(topics->quota, size + QUOTA_OVERHEAD);
    return memory;
}

/* `text` is a pattern, or a name that is at least as long as the head and the tail. */
static struct text key_of(struct text text, struct outline outline,
                          char room[static LIMIT_NAME_BYTES])
{
    memcpy(room, text.bytes, outline.head);
    room[outline.head] = '*';
    memcpy(room + outline.head + 1, text.bytes + text.length - outline.tail, outline.tail);
    return (struct text){room, (size_t)outline.head + 1 + outline.tail};
}

static struct shape *find_or_make_shape(struct topics *topics, const struct outline *outline)
{
    const struct table_key key =
        table_key(&topics->shapes, (struct text){(const char *)outline, sizeof *outline});
    struct shape *shape = table_lookup(&topics->shapes, key);
    if (shape)
        return shape;
    shape = topics_allocate(topics, sizeof *shape);
    if (!shape)
        return NULL;
    list_init(&shape->topics);
    list_init(&shape->in_list);
    list_append(&topics->shape_list, &shape->in_list);
    table_label(&topics->shapes, shape, key);
    table_insert(&topics->shapes, &shape->link);
    return shape;
}

/* `outline` is NULL for a name. */
static struct topic *find_or_make_topic(struct topics *topics, struct text text,
                                        const struct outline *outline)
{
    const struct table_key key = table_key(&topics->by_key, text);
    struct topic *topic = table_lookup(&topics->by_key, key);
    if (topic)
        return topic;
    topic = topics_allocate(topics, sizeof *topic + text.length);
    struct shape *shape = topic && outline ? find_or_make_shape(topics, outline) : NULL;
    if (!topic || (outline && !shape)) {
        quota_free(topics->quota, topic, sizeof *topic + text.length);
        return NULL;
    }
    topic->shape = shape;
    list_init(&topic->in_shape);
    if (shape)
        list_append(&shape->topics, &topic->in_shape);
    topics->names += !shape;
    for (int interest = 0; interest < INTEREST_COUNT; interest++)
        list_init(&topic->filings[interest]);
    table_label(&topics->by_key, topic, key);
    table_insert(&topics->by_key, &topic->link);
    return topic;
}

static struct topic *topic_of_pattern(struct topics *topics, struct text pattern)
{
    const char *first = memchr(pattern.bytes, '*', pattern.length);
    if (!first)
        return find_or_make_topic(topics, pattern, NULL);
    const char *last = memrchr(pattern.bytes, '*', pattern.length);
    const struct outline outline = {
        .head = (uint8_t)(first - pattern.bytes),
        .tail = (uint8_t)(pattern.bytes + pattern.length - last - 1),
        .head_ends_in_slash = first > pattern.bytes && first[-1] == '/',
    };
    char room[LIMIT_NAME_BYTES];
    return find_or_make_topic(topics, key_of(pattern, outline, room), &outline);
}

bool topics_add(struct topics *topics, struct filing *filing, struct text pattern,
                const bool wants[static INTEREST_COUNT])
{
    filing->topic = topic_of_pattern(topics, pattern);
    if (!filing->topic)
        return false;
    for (int interest = 0; interest < INTEREST_COUNT; interest++) {
        list_init(&filing->links[interest]);
        if (wants[interest])
            list_append(&filing->topic->filings[interest], &filing->links[interest]);
    }
    return true;
}

void topics_remove(struct topics *topics, struct filing *filing)
{
    struct topic *topic = filing->topic;
    struct shape *shape = topic->shape;
    for (int interest = 0; interest < INTEREST_COUNT; interest++)
        list_remove(&filing->links[interest]);
    if (!list_is_empty(&topic->filings[INTEREST_FIRINGS]))
        return;
    topics->names -= !shape;
    list_remove(&topic->in_shape);
    table_remove(&topics->by_key, &topic->link);
    quota_free(topics->quota, topic, sizeof *topic + topic->link.length);
    if (!shape || !list_is_empty(&shape->topics))
        return;
    list_remove(&shape->in_list);
    table_remove(&topics->shapes, &shape->link);
    quota_free(topics->quota, shape, sizeof *shape);
}

static void enter(struct topics_walk *walk, const struct topic *topic)
{
    walk->end = topic ? &topic->filings[walk->interest] : NULL;
    walk->at = topic ? walk->end->next : NULL;
}

void topics_start_walk(struct topics_walk *walk, const struct topics *topics, struct text name,
                       enum interest interest)
{
    *walk = (struct topics_walk){topics, name, interest, .shape = topics->shape_list.next};
    if (topics->names > 0)
        enter(walk, table_find(&topics->by_key, name));
}

static const struct topic *topic_that_fits(const struct topics_walk *walk,
                                           const struct shape *shape)
{
    const struct outline outline = shape->outline;
    const struct text name = walk->name;
    if ((size_t)outline.head + outline.tail > name.length ||
        (outline.head > 0 && (name.bytes[outline.head - 1] == '/') != outline.head_ends_in_slash))
        return NULL;
    /* Comparing with one topic is quicker than hashing. */
    if (shape->topics.next == shape->topics.previous) {
        const struct topic *only = CONTAINER_OF(shape->topics.next, struct topic, in_shape);
        const char *tail = name.bytes + name.length - outline.tail;
        const bool fits =
            (outline.head == 0 || !memcmp(only->key, name.bytes, outline.head)) &&
            (outline.tail == 0 || !memcmp(only->key + outline.head + 1, tail, outline.tail));
        return fits ? only : NULL;
    }
    char room[LIMIT_NAME_BYTES];
    return table_find(&walk->topics->by_key, key_of(name, outline, room));
}

bool topics_walk_on(struct topics_walk *walk, const struct filing **filing)
{
    *filing = NULL;
    if (walk->at == walk->end) {
        if (walk->shape == &walk->topics->shape_list)
            return false;
        enter(walk, topic_that_fits(walk, CONTAINER_OF(walk->shape, struct shape, in_list)));
        walk->shape = walk->shape->next;
    }
    if (walk->at != walk->end) {
        *filing = CONTAINER_OF(walk->at - walk->interest, struct filing, links);
        walk->at = walk->at->next;
    }
    return true;
}
