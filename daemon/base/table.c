#include "daemon/base/table.h"

#include <assert.h>
#include <stdlib.h>

#define HASH_COUNT (UINT64_C(1) << 32)

enum {
    SMALLEST_BITS = 3,
    /* A table no larger is not worth shrinking, least of all if it is about to fill again. */
    SETTLED_BITS = 7,
    LARGEST_BITS = 31,
    /* Enough for a resize to finish before the next is due. */
    MOVES_PER_CHANGE = 8,
    PREFETCH_CHAINS = 16,
    PREFETCH_DEPTH = 3,
};

static size_t chain_count(const struct table_buckets *buckets)
{
    return (size_t)1 << buckets->bits;
}

static uint64_t hashes_per_chain(const struct table_buckets *buckets)
{
    return HASH_COUNT >> buckets->bits;
}

static size_t index_in(const struct table_buckets *buckets, uint64_t hash)
{
    return (size_t)(hash >> (32 - buckets->bits));
}

static struct table_link **chain_in(const struct table_buckets *buckets, uint64_t hash)
{
    return &buckets->chains[index_in(buckets, hash)];
}

static uint16_t filter_bits(uint32_t hash)
{
    return (uint16_t)(1U << hash % 16 | 1U << hash / 16 % 16 | 1U << hash / 256 % 16);
}

static void push(const struct table_buckets *buckets, struct table_link *link)
{
    const size_t index = index_in(buckets, link->hash);
    link->next = buckets->chains[index];
    buckets->chains[index] = link;
    buckets->filters[index] |= filter_bits(link->hash);
}

static const struct table_buckets *buckets_for(const struct table *table, uint64_t hash)
{
    return table->old.chains && hash >= table->moved ? &table->old : &table->current;
}

static struct table_link **chain_for(const struct table *table, uint64_t hash)
{
    return chain_in(buckets_for(table, hash), hash);
}

/* A walk in hash order visits objects all over memory. The nearer a chain is, the more of it has
 * been fetched, and so the further it can be followed. */
static void prefetch_ahead(const struct table_buckets *buckets, uint64_t hash)
{
    const size_t index = index_in(buckets, hash);
    if (index + (size_t)PREFETCH_DEPTH * PREFETCH_CHAINS >= chain_count(buckets))
        return;
    for (size_t depth = 0; depth < PREFETCH_DEPTH; depth++) {
        const struct table_link *link =
            buckets->chains[index + (PREFETCH_DEPTH - depth) * PREFETCH_CHAINS];
        for (size_t step = 0; link && step < depth; step++)
            link = link->next;
        if (link) {
            __builtin_prefetch(link);
            __builtin_prefetch(&link->length); /* a link can straddle two cache lines */
        }
    }
}

static struct table_key key_of(const struct table *table, const struct table_link *link)
{
    return (struct table_key){{(const char *)link + table->key_offset, link->length}, link->hash};
}

static inline int compare(const struct table *table, const struct table_link *link,
                          struct table_key key)
{
    if (link->hash != key.hash)
        return link->hash < key.hash ? -1 : 1;
    if (link->length != key.text.length)
        return link->length < key.text.length ? -1 : 1;
    return memcmp(key_of(table, link).text.bytes, key.text.bytes, link->length);
}

void table_init(struct table *table, size_t key_offset, const struct hash_seed *seed)
{
    *table = (struct table){.key_offset = key_offset, .seed = seed};
    table->current.chains = &table->only_chain;
    table->current.filters = &table->only_filter;
}

static void free_buckets(struct table *table, struct table_buckets *buckets)
{
    if (buckets->chains != &table->only_chain)
        free(buckets->chains);
    *buckets = (struct table_buckets){0};
}

void table_free(struct table *table, void (*free_object)(void *object))
{
    for (uint64_t hash = 0; free_object && hash < HASH_COUNT;
         hash += hashes_per_chain(buckets_for(table, hash))) {
        prefetch_ahead(buckets_for(table, hash), hash);
        for (struct table_link *link = *chain_for(table, hash), *next; link; link = next) {
            next = link->next;
            free_object(link);
        }
    }
    free_buckets(table, &table->current);
    free_buckets(table, &table->old);
    table_init(table, table->key_offset, table->seed);
}

/* Moves the chains that make up one bucket of the smaller array. */
static void move_chains(struct table *table)
{
    const uint64_t old_width = hashes_per_chain(&table->old);
    const uint64_t new_width = hashes_per_chain(&table->current);
    const uint64_t end = table->moved + (old_width > new_width ? old_width : new_width);
    for (; table->moved < end; table->moved += old_width) {
        prefetch_ahead(&table->old, table->moved);
        for (struct table_link *link = *chain_in(&table->old, table->moved), *next; link;
             link = next) {
            next = link->next;
            push(&table->current, link);
        }
    }
    if (end == HASH_COUNT)
        free_buckets(table, &table->old);
}

static bool is_too_small(const struct table *table)
{
    return table->count > chain_count(&table->current) && table->current.bits < LARGEST_BITS;
}

static inline bool needs_resizing(const struct table *table)
{
    return table->old.chains || is_too_small(table) ||
           (table->count < chain_count(&table->current) / 16 && table->current.bits > SETTLED_BITS);
}

static void resize_a_little(struct table *table)
{
    if (!table->old.chains) {
        const uint32_t bits = table->current.bits;
        struct table_buckets next = {.bits = !is_too_small(table) ? bits - 3
                                             : bits > 0           ? bits + 1
                                                                  : SMALLEST_BITS};
        /* Without the memory, chains are longer but still right. */
        next.chains = calloc(chain_count(&next), sizeof(struct table_link *) + sizeof(uint16_t));
        if (!next.chains)
            return;
        next.filters = (uint16_t *)(next.chains + chain_count(&next));
        table->old = table->current;
        table->current = next;
        table->moved = 0;
    }
    for (int i = 0; i < MOVES_PER_CHANGE && table->old.chains; i++)
        move_chains(table);
}

struct table_key table_key(const struct table *table, struct text text)
{
    return (struct table_key){text, (uint32_t)hash_bytes(table->seed, text)};
}

void table_prefetch(const struct table *table, uint32_t hash)
{
    const struct table_buckets *buckets = buckets_for(table, hash);
    __builtin_prefetch(&buckets->filters[index_in(buckets, hash)]);
    __builtin_prefetch(chain_in(buckets, hash));
}

void table_prefetch_chain(const struct table *table, uint32_t hash)
{
    __builtin_prefetch(*chain_for(table, hash));
}

void *table_lookup(const struct table *table, struct table_key key)
{
    const struct table_buckets *buckets = buckets_for(table, key.hash);
    const size_t index = index_in(buckets, key.hash);
    if (filter_bits(key.hash) & ~buckets->filters[index])
        return NULL;
    struct table_link *link = buckets->chains[index];
    while (link && compare(table, link, key) != 0)
        link = link->next;
    return link;
}

void *table_find(const struct table *table, struct text text)
{
    return table->count ? table_lookup(table, table_key(table, text)) : NULL;
}

void table_label(const struct table *table, void *object, struct table_key key)
{
    struct table_link *link = object;
    assert(key.text.length > 0 && key.text.length <= LIMIT_NAME_BYTES);
    link->hash = key.hash;
    link->length = (uint8_t)key.text.length;
    memcpy((char *)object + table->key_offset, key.text.bytes, key.text.length);
}

void table_insert(struct table *table, struct table_link *link)
{
    push(buckets_for(table, link->hash), link);
    table->count++;
    if (needs_resizing(table))
        resize_a_little(table);
}

void table_remove(struct table *table, struct table_link *link)
{
    const struct table_buckets *buckets = buckets_for(table, link->hash);
    const size_t index = index_in(buckets, link->hash);
    struct table_link *before = buckets->chains[index];
    if (before == link) {
        buckets->chains[index] = link->next;
        if (!link->next)
            buckets->filters[index] = 0;
    } else {
        while (before->next != link)
            before = before->next;
        before->next = link->next;
    }
    table->count--;
    if (needs_resizing(table))
        resize_a_little(table);
}

/* The least of a chain that comes after `key`, or NULL. */
static struct table_link *least_after(const struct table *table, struct table_link *link,
                                      struct table_key key)
{
    struct table_link *least = NULL;
    for (; link; link = link->next)
        if (compare(table, link, key) > 0 &&
            (!least || compare(table, link, key_of(table, least)) < 0))
            least = link;
    return least;
}

void *table_next(const struct table *table, struct table_cursor *cursor)
{
    const struct table_key after = {{cursor->key, cursor->length}, cursor->hash};
    for (uint64_t hash = after.hash; hash < HASH_COUNT;) {
        const struct table_buckets *buckets = buckets_for(table, hash);
        struct table_link *link = least_after(table, *chain_in(buckets, hash), after);
        if (link) {
            cursor->hash = link->hash;
            cursor->length = link->length;
            memcpy(cursor->key, key_of(table, link).text.bytes, link->length);
            return link;
        }
        prefetch_ahead(buckets, hash);
        hash = (hash | (hashes_per_chain(buckets) - 1)) + 1;
    }
    return NULL;
}
