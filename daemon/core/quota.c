#include "daemon/core/quota.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* The last tenth of the total is for namespaces that use under a hundredth of it. */
enum {
    RESERVE_DIVISOR = 10,
    SMALL_DIVISOR = 100
};

bool quota_charge(struct quota *quota, size_t bytes, struct fault *fault)
{
    const struct quota_pool *pool = quota->pool;
    const uint64_t used = quota->used + bytes;
    const bool is_small = used <= pool->limit_total / SMALL_DIVISOR;
    const uint64_t total = pool->limit_total - (is_small ? 0 : pool->limit_total / RESERVE_DIVISOR);
    if (used > pool->limit_each && !pool->waived)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "this namespace is at its memory limit of %" PRIu64
                      " bytes; cancel some timers, or raise --max-memory",
                      pool->limit_each);
    if (pool->used + bytes > total && !pool->waived)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "the daemon has no more memory for this namespace; cancel some timers, or "
                      "raise --max-total-memory");
    quota_force(quota, bytes);
    return true;
}

void quota_force(struct quota *quota, size_t bytes)
{
    quota->used += bytes;
    quota->pool->used += bytes;
}

void quota_refund(struct quota *quota, uint64_t bytes)
{
    assert(quota->used >= bytes);
    quota->used -= bytes;
    quota->pool->used -= bytes;
}

void *quota_allocate(struct quota *quota, size_t size, struct fault *fault)
{
    if (!quota_charge(quota, size + QUOTA_OVERHEAD, fault))
        return NULL;
    void *memory = malloc(size);
    if (!memory) {
        quota_refund(quota, size + QUOTA_OVERHEAD);
        (void)REFUSE_NO_MEMORY(fault);
    }
    return memory;
}

void quota_free(struct quota *quota, void *memory, size_t size)
{
    if (memory)
        quota_refund(quota, size + QUOTA_OVERHEAD);
    free(memory);
}

bool quota_copy(struct quota *quota, struct text text, struct text *copy, struct fault *fault)
{
    *copy = (struct text){0};
    if (!text.bytes)
        return true;
    char *bytes = quota_allocate(quota, text.length, fault);
    if (!bytes)
        return false;
    memcpy(bytes, text.bytes, text.length);
    *copy = (struct text){bytes, text.length};
    return true;
}

void quota_free_copy(struct quota *quota, struct text *copy)
{
    quota_free(quota, (void *)copy->bytes, copy->length);
    *copy = (struct text){0};
}
