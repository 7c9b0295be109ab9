/* An indexed min-heap of intrusive nodes, ordered by key and then by rank. Starts zeroed.
 * Room is reserved when an object is made, so that later pushes cannot fail. */
#pragma once

#include <assert.h>
#include <stdbool.h>

#include "proto/nanos.h"

/* Packed, because a million timers each have one. */
struct __attribute__((packed, aligned(4))) heap_node {
    uint64_t rank;
    uint32_t index;
};

/* The key is kept here so that sifting seldom touches a node. */
struct heap_entry {
    int64_t key;
    struct heap_node *node;
};

#define HEAP_CHILDREN 4

struct heap {
    struct heap_entry *entries;
    uint32_t count;
    uint32_t reserved;
    uint32_t capacity;
};

/* Sizes the array for this many entries. False if it cannot grow. */
bool heap_fit(struct heap *heap, uint32_t reserved);

static inline bool heap_reserve(struct heap *heap)
{
    if (heap->reserved == heap->capacity && !heap_fit(heap, heap->reserved + 1))
        return false;
    heap->reserved++;
    return true;
}

static inline void heap_unreserve(struct heap *heap)
{
    assert(heap->reserved > heap->count);
    if (--heap->reserved < heap->capacity / 4)
        heap_fit(heap, heap->reserved);
}

/* Reserves in both, or in neither. */
static inline bool heap_reserve_both(struct heap *one, struct heap *other)
{
    if (!heap_reserve(one))
        return false;
    if (heap_reserve(other))
        return true;
    heap_unreserve(one);
    return false;
}

void heap_free(struct heap *heap);

void heap_push(struct heap *heap, struct heap_node *node, int64_t key);
void heap_remove(struct heap *heap, struct heap_node *node);
void heap_move(struct heap *heap, struct heap_node *node, int64_t key);

/* NEVER if the heap is empty. */
static inline int64_t heap_first_key(const struct heap *heap)
{
    return heap->count ? heap->entries[0].key : NEVER;
}

static inline struct heap_node *heap_first(const struct heap *heap)
{
    return heap->entries[0].node;
}

static inline int64_t heap_key_of(const struct heap *heap, const struct heap_node *node)
{
    return heap->entries[node->index].key;
}

/* The cheapest node to remove. */
static inline struct heap_node *heap_last(const struct heap *heap)
{
    return heap->entries[heap->count - 1].node;
}
