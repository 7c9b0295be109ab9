/* Memory for timers. A million small blocks from malloc would each carry a header and be rounded up
 * to 16 bytes; here they lie end to end in pages, and an empty page is given back. */
#pragma once

#include "daemon/base/list.h"

#define SLAB_GRAIN 8
/* Larger blocks come from malloc: more sizes would mean more pages that others cannot use. */
#define SLAB_LARGEST 128

struct slab_pool {
    struct list with_room[SLAB_LARGEST / SLAB_GRAIN + 1]; /* pages, by the size of their blocks */
};

void slab_pool_init(struct slab_pool *slabs);

/* Every block must have been freed. */
void slab_pool_free(struct slab_pool *slabs);

/* Aligned to SLAB_GRAIN, and not cleared. NULL if out of memory. */
void *slab_allocate(struct slab_pool *slabs, size_t size);
void slab_free(void *block, size_t size);
