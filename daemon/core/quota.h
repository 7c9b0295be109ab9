/* Counts the memory of each namespace, and of all, and refuses what would pass a limit. */
#pragma once

#include <stdint.h>

#include "proto/fault.h"
#include "proto/text.h"

struct quota_pool {
    uint64_t limit_each;
    uint64_t limit_total;
    uint64_t used;
    bool waived; /* while loading: what was stored is never refused */
};

struct quota {
    struct quota_pool *pool;
    uint64_t used;
};

/* Added to every allocation, for malloc's header and the object's slots in heaps and tables. */
#define QUOTA_OVERHEAD 48

bool quota_charge(struct quota *quota, size_t bytes, struct fault *fault);

/* For what must work even at the limit. */
void quota_force(struct quota *quota, size_t bytes);
void quota_refund(struct quota *quota, uint64_t bytes);

/* Charged memory, not cleared. NULL, with the fault set, if refused. */
void *quota_allocate(struct quota *quota, size_t size, struct fault *fault);

/* Takes NULL. */
void quota_free(struct quota *quota, void *memory, size_t size);

/* A charged copy of `text`, which may be absent. */
bool quota_copy(struct quota *quota, struct text text, struct text *copy, struct fault *fault);
void quota_free_copy(struct quota *quota, struct text *copy);

/* What a copy of `text` is charged. */
static inline size_t quota_cost_of(struct text text)
{
    return text.bytes ? text.length + QUOTA_OVERHEAD : 0;
}
