/* Memory for timers and their parts. A million small blocks from malloc would each carry a header
 * and be rounded up to 16 bytes; here they lie end to end in pages, and an empty page is given
 * back.
 *
 * A block can also be promised, and claimed later with no risk of failure. Until then it is only
 * address space, which nothing has touched. */
#pragma once

#include "daemon/base/list.h"
#include "proto/text.h"

#define SLAB_GRAIN 8
/* Larger blocks come from malloc: more sizes would mean more pages that others cannot use. */
#define SLAB_LARGEST 384

/* The pages whose blocks have one size. */
struct slab_class {
    struct slab_pool *pool;
    struct list with_room; /* pages that are partly used */
    struct list empty;
    size_t block_size;
    size_t page_blocks;
    size_t spare; /* free blocks, the promised ones included */
    size_t promised;
    struct free_block *stock; /* under AddressSanitizer, the promised blocks */
};

struct slab_pool {
    struct slab_class classes[SLAB_LARGEST / SLAB_GRAIN];
    size_t idle; /* bytes of freed blocks that stay resident, because their pages are in use */
};

void slab_pool_init(struct slab_pool *slabs);

/* Every block must have been freed. */
void slab_pool_free(struct slab_pool *slabs);

/* Aligned to SLAB_GRAIN, and not cleared. NULL if out of memory. `size` is above 0. */
void *slab_allocate(struct slab_pool *slabs, size_t size);

/* Takes NULL. */
void slab_free(void *block, size_t size);

/* A copy of `text`, which may be absent but not empty. False if out of memory. */
bool slab_copy(struct slab_pool *slabs, struct text text, struct text *copy);

static inline void slab_free_copy(struct text copy)
{
    if (copy.bytes)
        slab_free((void *)copy.bytes, copy.length);
}

/* For sizes up to SLAB_LARGEST. Each promise ends in one claim or one release. */
bool slab_promise(struct slab_pool *slabs, size_t size);
void *slab_claim(struct slab_pool *slabs, size_t size);
void slab_release(struct slab_pool *slabs, size_t size);
