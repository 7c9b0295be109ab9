#include "daemon/base/slab.h"

#include <stdint.h>
#include <stdlib.h>

#include "proto/protocol.h"
#include "proto/text.h"

/* Pages are aligned to their size, so a block's address gives its page. */
#define PAGE_BYTES MIB

struct free_block {
    struct free_block *next;
};

struct page {
    struct list link; /* in `home`, unless it is full */
    struct list *home;
    struct free_block *freed;
    char *untouched;
    size_t used;
};

/* AddressSanitizer can only guard what comes from malloc. */
static bool is_for_malloc(size_t size)
{
#ifdef __SANITIZE_ADDRESS__
    return size > 0;
#else
    return size > SLAB_LARGEST;
#endif
}

void slab_pool_init(struct slab_pool *slabs)
{
    for (size_t i = 0; i < COUNT_OF(slabs->with_room); i++)
        list_init(&slabs->with_room[i]);
}

void slab_pool_free(struct slab_pool *slabs)
{
    for (size_t i = 0; i < COUNT_OF(slabs->with_room); i++)
        while (!list_is_empty(&slabs->with_room[i]))
            free(list_take_first(&slabs->with_room[i]));
}

static bool add_page(struct list *home)
{
    struct page *page = aligned_alloc(PAGE_BYTES, PAGE_BYTES);
    if (!page)
        return false;
    *page = (struct page){.home = home, .untouched = (char *)(page + 1)};
    list_init(&page->link);
    list_append(home, &page->link);
    return true;
}

void *slab_allocate(struct slab_pool *slabs, size_t size)
{
    if (is_for_malloc(size))
        return malloc(size);
    const size_t grains = (size + SLAB_GRAIN - 1) / SLAB_GRAIN;
    struct list *home = &slabs->with_room[grains];
    if (list_is_empty(home) && !add_page(home))
        return NULL;

    struct page *page = CONTAINER_OF(home->next, struct page, link);
    void *block = page->freed;
    if (block) {
        page->freed = page->freed->next;
    } else {
        block = page->untouched;
        page->untouched += grains * SLAB_GRAIN;
    }
    page->used++;
    if (!page->freed && (size_t)((char *)page + PAGE_BYTES - page->untouched) < grains * SLAB_GRAIN)
        list_remove(&page->link);
    return block;
}

void slab_free(void *block, size_t size)
{
    if (is_for_malloc(size)) {
        free(block);
        return;
    }
    struct page *page = (struct page *)((char *)block - (uintptr_t)block % PAGE_BYTES);
    ((struct free_block *)block)->next = page->freed;
    page->freed = block;
    if (list_is_empty(&page->link))
        list_append(page->home, &page->link);
    /* The last page with room stays, or setting and cancelling one timer would map and unmap. */
    if (--page->used == 0 && page->link.next != page->link.previous) {
        list_remove(&page->link);
        free(page);
    }
}
