#include "daemon/base/heap.h"

#include <stdlib.h>

#include "daemon/base/array.h"

bool heap_fit(struct heap *heap, uint32_t reserved)
{
    heap->entries = array_fit(heap->entries, &heap->capacity, reserved, sizeof *heap->entries);
    return heap->capacity >= reserved;
}

void heap_free(struct heap *heap)
{
    free(heap->entries);
    *heap = (struct heap){0};
}

static inline bool precedes(struct heap_entry a, struct heap_entry b)
{
    return a.key != b.key ? a.key < b.key : a.node->rank < b.node->rank;
}

static inline void put(struct heap *heap, size_t index, struct heap_entry entry)
{
    heap->entries[index] = entry;
    entry.node->index = (uint32_t)index;
}

/* Whichever child is chosen, its children are then on their way. */
static inline void prefetch_grandchildren(const struct heap *heap, size_t first_child)
{
    for (size_t child = first_child;
         child < first_child + HEAP_CHILDREN && (child + 1) * HEAP_CHILDREN < heap->count; child++)
        __builtin_prefetch(&heap->entries[(child + 1) * HEAP_CHILDREN]);
}

/* Puts `entry` where it belongs, given a hole at `index`. */
static void sift(struct heap *heap, size_t index, struct heap_entry entry)
{
    const struct heap_entry *entries = heap->entries;
    const size_t hole = index;
    while (index > 0 && precedes(entry, entries[(index - 1) / HEAP_CHILDREN])) {
        put(heap, index, entries[(index - 1) / HEAP_CHILDREN]);
        index = (index - 1) / HEAP_CHILDREN;
    }
    while (index >= hole && index * HEAP_CHILDREN + 1 < heap->count) {
        const size_t first = index * HEAP_CHILDREN + 1;
        size_t least = first;
        prefetch_grandchildren(heap, first);
        for (size_t child = first + 1; child < first + HEAP_CHILDREN && child < heap->count;
             child++)
            if (precedes(entries[child], entries[least]))
                least = child;
        if (!precedes(entries[least], entry))
            break;
        put(heap, index, entries[least]);
        index = least;
    }
    put(heap, index, entry);
}

void heap_push(struct heap *heap, struct heap_node *node, int64_t key)
{
    assert(heap->count < heap->reserved);
    sift(heap, heap->count++, (struct heap_entry){key, node});
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    assert(heap->entries[node->index].node == node);
    if (node->index != --heap->count)
        sift(heap, node->index, heap->entries[heap->count]);
    /* The next removal will move it. */
    if (heap->count > 0)
        __builtin_prefetch(heap_last(heap));
}

void heap_move(struct heap *heap, struct heap_node *node, int64_t key)
{
    assert(heap->entries[node->index].node == node);
    if (heap->entries[node->index].key != key)
        sift(heap, node->index, (struct heap_entry){key, node});
}
