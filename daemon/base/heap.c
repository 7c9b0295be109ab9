#include "daemon/base/heap.h"

#include <stdlib.h>

#include "daemon/base/array.h"

/* Closing the gap touches every node, so it waits until there are this few. */
#define FEW_ENTRIES 256

static inline bool precedes(struct heap_entry a, struct heap_entry b)
{
    return a.key != b.key ? a.key < b.key : a.node->rank < b.node->rank;
}

static inline void put(struct heap *heap, size_t position, struct heap_entry entry)
{
    heap->entries[position] = entry;
    entry.node->index = heap->gap + (uint32_t)position;
}

static struct heap_entry *allocation_of(const struct heap *heap)
{
    return heap->gap > 0 ? heap->entries - heap->gap : heap->entries;
}

static void close_gap(struct heap *heap)
{
    const struct heap_entry *old = heap->entries;
    heap->entries = allocation_of(heap);
    heap->gap = 0;
    for (size_t position = 0; position < heap->count; position++)
        put(heap, position, old[position]);
}

static bool fit(struct heap *heap, uint32_t needed)
{
    heap->entries = array_fit(allocation_of(heap), &heap->capacity, needed, sizeof *heap->entries);
    if (heap->gap > 0)
        heap->entries += heap->gap;
    return heap->capacity >= needed;
}

bool heap_grow(struct heap *heap)
{
    /* Otherwise a queue that never empties would widen its gap for ever. */
    heap->is_unsorted |= heap->gap > 0;
    return fit(heap, heap->gap + heap->reserved + 1);
}

void heap_shrink(struct heap *heap)
{
    if (heap->gap > 0 && heap->count <= FEW_ENTRIES)
        close_gap(heap);
    fit(heap, heap->gap + heap->reserved);
}

void heap_free(struct heap *heap)
{
    free(allocation_of(heap));
    *heap = (struct heap){0};
}

/* Puts `entry` at the hole, or above it. */
static void sift_up(struct heap *heap, size_t hole, struct heap_entry entry)
{
    const struct heap_entry *entries = heap->entries;
    while (hole > 0 && precedes(entry, entries[(hole - 1) / HEAP_CHILDREN])) {
        put(heap, hole, entries[(hole - 1) / HEAP_CHILDREN]);
        hole = (hole - 1) / HEAP_CHILDREN;
    }
    put(heap, hole, entry);
}

static inline size_t lesser(const struct heap_entry *entries, size_t one, size_t other)
{
    return precedes(entries[other], entries[one]) ? other : one;
}

static inline size_t least_child(const struct heap *heap, size_t first)
{
    _Static_assert(HEAP_CHILDREN == 4, "a full family is compared in pairs");
    const struct heap_entry *entries = heap->entries;
    /* Whichever child is chosen, its children are then on their way. */
    if ((first + HEAP_CHILDREN) * HEAP_CHILDREN < heap->count)
        for (size_t child = first; child < first + HEAP_CHILDREN; child++)
            __builtin_prefetch(&entries[(child + 1) * HEAP_CHILDREN]);
    if (first + HEAP_CHILDREN <= heap->count)
        return lesser(entries, lesser(entries, first, first + 1),
                      lesser(entries, first + 2, first + 3));
    size_t least = first;
    for (size_t child = first + 1; child < heap->count; child++)
        least = lesser(entries, least, child);
    return least;
}

/* Puts `entry` where it belongs, given a hole. One that does not rise mostly belongs near the
 * bottom, so the hole sinks all the way without being compared with it. */
static void sift(struct heap *heap, size_t hole, struct heap_entry entry)
{
    heap->is_unsorted = true;
    const bool rises = hole > 0 && precedes(entry, heap->entries[(hole - 1) / HEAP_CHILDREN]);
    while (!rises && hole * HEAP_CHILDREN + 1 < heap->count) {
        const size_t child = least_child(heap, hole * HEAP_CHILDREN + 1);
        put(heap, hole, heap->entries[child]);
        hole = child;
    }
    sift_up(heap, hole, entry);
}

void heap_push(struct heap *heap, struct heap_node *node, int64_t key)
{
    const struct heap_entry entry = {key, node};
    const size_t end = heap->count++;
    assert(end < heap->reserved);
    if (!heap->is_unsorted && (end == 0 || !precedes(entry, heap->entries[end - 1]))) {
        put(heap, end, entry);
        return;
    }
    heap->is_unsorted = true;
    sift_up(heap, end, entry);
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    const uint32_t position = heap_position(heap, node);
    assert(heap->entries[position].node == node);
    if (--heap->count == 0) {
        close_gap(heap);
        heap->is_unsorted = false;
    } else if (position == 0 && !heap->is_unsorted && heap->gap + heap->reserved < heap->capacity) {
        heap->entries++;
        heap->gap++;
    } else if (position != heap->count) {
        sift(heap, position, heap->entries[heap->count]);
        /* The next removal will move it. */
        __builtin_prefetch(heap_last(heap));
    }
}

void heap_move(struct heap *heap, struct heap_node *node, int64_t key)
{
    const uint32_t position = heap_position(heap, node);
    assert(heap->entries[position].node == node);
    if (heap->entries[position].key != key)
        sift(heap, position, (struct heap_entry){key, node});
}
