/* One page of a table of timers, groups, clocks or queues, written an item at a time. */
#pragma once

#include "daemon/rpc/methods/method.h"
#include "daemon/rpc/methods/soonest.h"

#define ANY_STATE INT64_C(-1)

/* A name or a pattern, kept beyond the handler. Its length is 0 if none was given. */
struct kept_name {
    uint8_t length;
    char bytes[LIMIT_NAME_BYTES];
};

static inline struct text kept_text(const struct kept_name *kept)
{
    return (struct text){kept->bytes, kept->length};
}

static inline void keep_name(struct kept_name *kept, struct text text)
{
    kept->length = (uint8_t)text.length;
    if (text.length > 0)
        memcpy(kept->bytes, text.bytes, text.length);
}

/* What timer.list asks for. */
struct timer_filter {
    int64_t state;  /* enum timer_state, or ANY_STATE */
    uint32_t marks; /* a bit for each boolean filter that was given */
    struct kept_name pattern;
    struct kept_name queue;
    struct kept_name clock;
    struct kept_name follows;
    struct kept_name key;
};

struct listing {
    const struct table *table;
    bool (*is_wanted)(const void *filter, const void *object); /* NULL for all */
    void (*encode)(struct buffer *out, const void *object);
    int64_t limit;
    bool hides_last_cursor; /* leaves `cursor` out at the end, rather than null */
    enum call_status (*work)(struct call *call); /* the step, once it has its turn */
    struct timer_filter filter;

    bool has_turn;
    int64_t count;
    size_t start; /* of the reply's result */
    struct table_cursor cursor;
    struct soonest soonest;
};

/* Writes `opening`, such as {"timers":[ , and carries on with `work`. */
enum call_status listing_begin(struct call *call, struct text opening);

/* The same from a cursor that an earlier page gave. An absent one is the start. */
enum call_status listing_begin_at(struct call *call, struct text cursor, struct text opening);

/* The usual `work`: goes through the table from the cursor. */
enum call_status listing_step(struct call *call);

/* Adds an item; false, adding nothing, if the page is full. */
bool listing_append(struct call *call, const void *object);

/* The same, but the page is also full once the connection has no room. */
bool listing_add(struct call *call, const void *object);

/* Ends the page. `next` is where the next one starts, or NULL if this is the last. */
enum call_status listing_end(struct call *call, const struct table_cursor *next);
