/* An indexed min-heap of intrusive nodes, ordered by key and then by rank. Starts zeroed.
 * Room is reserved when an object is made, so that later pushes cannot fail.
 *
 * Entries often come in order: a queue's jobs, leases, timers set for one instant. A sorted array
 * is a heap too, and stays one without its first entry. So while it is sorted, the first is removed
 * by moving the heap's start, with no sifting. */
#pragma once

#include <assert.h>
#include <stdbool.h>

#include "proto/nanos.h"

/* Packed, because a million timers each have one. */
struct __attribute__((packed, aligned(4))) heap_node {
    uint64_t rank;
    uint32_t index; /* in the allocation: see heap_position */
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
    uint32_t capacity; /* of the allocation */
    uint32_t gap;      /* unused entries at its start, before `entries` */
    bool is_unsorted;
};

/* The slow paths of the two below. */
bool heap_grow(struct heap *heap);
void heap_shrink(struct heap *heap);

static inline bool heap_reserve(struct heap *heap)
{
    if (heap->gap + heap->reserved == heap->capacity && !heap_grow(heap))
        return false;
    heap->reserved++;
    return true;
}

static inline void heap_unreserve(struct heap *heap)
{
    assert(heap->reserved > heap->count);
    if (--heap->reserved < heap->capacity / 4)
        heap_shrink(heap);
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

/* Where the node is in `entries`. */
static inline uint32_t heap_position(const struct heap *heap, const struct heap_node *node)
{
    return node->index - heap->gap;
}

static inline bool heap_holds(const struct heap *heap, const struct heap_node *node)
{
    const uint32_t position = heap_position(heap, node);
    return position < heap->count && heap->entries[position].node == node;
}

static inline int64_t heap_key_of(const struct heap *heap, const struct heap_node *node)
{
    return heap->entries[heap_position(heap, node)].key;
}

/* The cheapest node to remove. */
static inline struct heap_node *heap_last(const struct heap *heap)
{
    return heap->entries[heap->count - 1].node;
}
