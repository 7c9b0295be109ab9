/* An intrusive hash table whose keys live in the objects.
 *
 * Buckets go by the top bits of the hash, so the order of hashes is the order of the table at every
 * size. A cursor is a place in that order, and so survives any change. Resizing moves a
 * few buckets with each change, and an insertion cannot fail. */
#pragma once

#include "daemon/base/hash.h"
#include "proto/protocol.h"

/* First in its object. Packed, so that a timer can keep its flags in the three bytes after it. */
struct __attribute__((packed)) table_link {
    struct table_link *next;
    uint32_t hash;
    uint8_t length; /* of the key */
};

struct table_buckets {
    struct table_link **chains;
    /* For each chain, three bits for each hash that it has had since it was empty. Most misses end
     * here, in an array that is small enough to stay in the cache. */
    uint16_t *filters;
    uint32_t bits;
};

/* Points into itself, and so cannot be moved. */
struct table {
    struct table_buckets current;
    struct table_buckets old; /* while resizing: has the hashes from `moved` up */
    uint64_t moved;
    size_t count;
    size_t key_offset;
    const struct hash_seed *seed;
    struct table_link *only_chain;
    uint16_t only_filter;
};

/* Zeroed, it is the start of the table. */
struct table_cursor {
    uint32_t hash;
    uint8_t length;
    char key[LIMIT_NAME_BYTES];
};

/* A key with its hash, so that a miss and the insertion after it hash once. */
struct table_key {
    struct text text;
    uint32_t hash;
};

void table_init(struct table *table, size_t key_offset, const struct hash_seed *seed);

/* Frees the buckets, and each object through `free_object` unless that is NULL. */
void table_free(struct table *table, void (*free_object)(void *object));

struct table_key table_key(const struct table *table, struct text text);
void *table_lookup(const struct table *table, struct table_key key);
void *table_find(const struct table *table, struct text text);

/* Copies the key into the object, which must have room for it. */
void table_label(const struct table *table, void *object, struct table_key key);

/* The object is labelled, and its key is not in the table. */
void table_insert(struct table *table, struct table_link *link);
void table_remove(struct table *table, struct table_link *link);

/* Starts fetching the bucket of a hash, so that other work can be done while it comes. */
void table_prefetch(const struct table *table, uint32_t hash);
/* The same for the first object in that bucket, once the bucket has had time to come. */
void table_prefetch_chain(const struct table *table, uint32_t hash);

/* The first object after the cursor, which moves on to it; NULL at the end. */
void *table_next(const struct table *table, struct table_cursor *cursor);
