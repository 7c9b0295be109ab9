#include "daemon/base/slab.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "proto/protocol.h"

/* Pages are aligned to their size, so a block's address gives its page. */
#define PAGE_BYTES MIB
/* This much of an empty page stays resident, so that setting and cancelling one timer makes no
 * system call. It is a multiple of every kernel's page size. */
#define WARM_BYTES (64 * KIB)

/* AddressSanitizer can only guard what comes from malloc. GCC and clang announce it differently. */
#if defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED true
#elif defined(__has_feature)
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED false
#endif

struct free_block {
    struct free_block *next;
};

struct page {
    struct list link; /* in one of its class's lists, unless it is full */
    struct slab_class *class;
    struct free_block *freed;
    char *untouched;
    size_t used;
};

static bool is_for_malloc(size_t size)
{
    return size > (IS_SANITIZED ? 0 : SLAB_LARGEST);
}

static struct slab_class *class_for(struct slab_pool *slabs, size_t size)
{
    return &slabs->classes[(size - 1) / SLAB_GRAIN];
}

static void push(struct free_block **stack, struct free_block *block)
{
    block->next = *stack;
    *stack = block;
}

static void *pop(struct free_block **stack)
{
    struct free_block *block = *stack;
    *stack = block->next;
    return block;
}

void slab_pool_init(struct slab_pool *slabs)
{
    slabs->idle = 0;
    for (size_t size = SLAB_GRAIN; size <= SLAB_LARGEST; size += SLAB_GRAIN) {
        struct slab_class *class = class_for(slabs, size);
        *class = (struct slab_class){.pool = slabs,
                                     .block_size = size,
                                     .page_blocks = (PAGE_BYTES - sizeof(struct page)) / size};
        list_init(&class->with_room);
        list_init(&class->empty);
    }
}

void slab_pool_free(struct slab_pool *slabs)
{
    for (size_t i = 0; i < COUNT_OF(slabs->classes); i++) {
        struct slab_class *class = &slabs->classes[i];
        while (!list_is_empty(&class->empty))
            free(list_take_first(&class->empty));
        while (class->stock)
            free(pop(&class->stock));
    }
}

static bool add_page(struct slab_class *class)
{
    struct page *page = aligned_alloc(PAGE_BYTES, PAGE_BYTES);
    if (!page)
        return false;
    *page = (struct page){.class = class, .untouched = (char *)(page + 1)};
    list_init(&page->link);
    list_append(&class->empty, &page->link);
    class->spare += class->page_blocks;
    return true;
}

static bool find_unpromised_block(struct slab_class *class)
{
    return class->spare > class->promised || add_page(class);
}

/* Half a page stays in hand, so that a count which hovers does not map and unmap. */
static void drop_surplus_page(struct slab_class *class)
{
    if (class->spare - class->promised < class->page_blocks + class->page_blocks / 2 ||
        list_is_empty(&class->empty))
        return;
    class->spare -= class->page_blocks;
    free(list_take_first(&class->empty));
}

static void *take_block(struct slab_class *class)
{
    if (list_is_empty(&class->with_room))
        list_append(&class->with_room, class->empty.previous);
    struct page *page = CONTAINER_OF(class->with_room.next, struct page, link);
    class->spare--;
    if (++page->used == class->page_blocks)
        list_remove(&page->link);
    if (page->freed) {
        class->pool->idle -= class->block_size;
        return pop(&page->freed);
    }
    page->untouched += class->block_size;
    return page->untouched - class->block_size;
}

void *slab_allocate(struct slab_pool *slabs, size_t size)
{
    if (is_for_malloc(size))
        return malloc(size);
    struct slab_class *class = class_for(slabs, size);
    return find_unpromised_block(class) ? take_block(class) : NULL;
}

static void retire(struct page *page)
{
    char *const start = (char *)page;
    page->class->pool->idle -= (size_t)(page->untouched - (char *)(page + 1));
    if (page->untouched > start + WARM_BYTES)
        madvise(start + WARM_BYTES, PAGE_BYTES - WARM_BYTES, MADV_DONTNEED);
    page->freed = NULL;
    page->untouched = (char *)(page + 1);
    list_append(&page->class->empty, &page->link);
}

void slab_free(void *block, size_t size)
{
    if (!block || is_for_malloc(size)) {
        free(block);
        return;
    }
    struct page *page = (struct page *)((char *)block - (uintptr_t)block % PAGE_BYTES);
    struct slab_class *class = page->class;
    push(&page->freed, block);
    class->spare++;
    class->pool->idle += class->block_size;
    if (page->used-- == class->page_blocks)
        list_append(&class->with_room, &page->link);
    if (page->used == 0)
        retire(page);
    drop_surplus_page(class);
}

bool slab_copy(struct slab_pool *slabs, struct text text, struct text *copy)
{
    char *bytes = text.bytes ? slab_allocate(slabs, text.length) : NULL;
    *copy = bytes ? (struct text){memcpy(bytes, text.bytes, text.length), text.length}
                  : (struct text){0};
    return bytes || !text.bytes;
}

static bool add_to_stock(struct slab_class *class)
{
    struct free_block *block = malloc(class->block_size);
    if (block)
        push(&class->stock, block);
    return block != NULL;
}

bool slab_promise(struct slab_pool *slabs, size_t size)
{
    struct slab_class *class = class_for(slabs, size);
    const bool has_room = IS_SANITIZED ? add_to_stock(class) : find_unpromised_block(class);
    class->promised += has_room;
    return has_room;
}

void *slab_claim(struct slab_pool *slabs, size_t size)
{
    struct slab_class *class = class_for(slabs, size);
    class->promised--;
    return IS_SANITIZED ? pop(&class->stock) : take_block(class);
}

void slab_release(struct slab_pool *slabs, size_t size)
{
    struct slab_class *class = class_for(slabs, size);
    class->promised--;
    if (IS_SANITIZED)
        free(pop(&class->stock));
    else
        drop_surplus_page(class);
}
