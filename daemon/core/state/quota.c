#include "daemon/core/state/quota.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* The last tenth of the total is for namespaces that use under a hundredth of it. */
    RESERVE_DIVISOR = 10,
    SMALL_DIVISOR = 100,
    /* Freed blocks that stay resident count toward the total once they pass a twentieth of it. */
    IDLE_DIVISOR = 20,
};

/* Whether the namespace may use this much. */
static bool check_limits(const struct quota *quota, uint64_t used, struct fault *fault)
{
    const struct quota_pool *pool = quota->pool;
    const bool is_small = used <= pool->limit_total / SMALL_DIVISOR;
    const uint64_t total = pool->limit_total - (is_small ? 0 : pool->limit_total / RESERVE_DIVISOR);
    const uint64_t tolerated = pool->limit_total / IDLE_DIVISOR;
    const uint64_t idle = pool->slabs.idle > tolerated ? pool->slabs.idle - tolerated : 0;
    if (used > pool->limit_each)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "this namespace is at its memory limit of %" PRIu64
                      " bytes; cancel some timers, or raise --max-memory",
                      pool->limit_each);
    if (pool->used - quota->used + used + idle > total)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "the daemon has no more memory for this namespace; cancel some timers, or "
                      "raise --max-total-memory");
    return true;
}

bool quota_charge(struct quota *quota, size_t bytes, struct fault *fault)
{
    if (!quota->pool->waived && !check_limits(quota, quota->used + bytes, fault))
        return false;
    quota_force(quota, bytes);
    return true;
}

bool quota_admits(const struct quota *quota, struct quota_trial trial, size_t credit,
                  struct fault *fault)
{
    return quota->used <= trial.used + credit || trial.was_waived ||
           check_limits(quota, quota->used - credit, fault);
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

void *quota_find_or_add(struct quota *quota, struct table *table, size_t size, struct text name,
                        struct fault *fault)
{
    const struct table_key key = table_key(table, name);
    void *object = table_lookup(table, key);
    if (object)
        return object;
    object = quota_allocate(quota, size + name.length, fault);
    if (!object)
        return NULL;
    table_label(table, memset(object, 0, size), key);
    table_insert(table, object);
    return object;
}

void quota_remove(struct quota *quota, struct table *table, size_t size, struct table_link *object)
{
    table_remove(table, object);
    quota_free(quota, object, size + object->length);
}

bool quota_copy(struct quota *quota, struct text text, struct text *copy, struct fault *fault)
{
    *copy = (struct text){0};
    if (!text.bytes)
        return true;
    if (!quota_charge(quota, quota_cost_of(text), fault))
        return false;
    if (slab_copy(&quota->pool->slabs, text, copy))
        return true;
    quota_refund(quota, quota_cost_of(text));
    return REFUSE_NO_MEMORY(fault);
}
