/* Counts the memory of each namespace, and of all, and refuses what would pass a limit. */
#pragma once

#include <assert.h>
#include <stdint.h>

#include "daemon/base/slab.h"
#include "daemon/base/table.h"
#include "proto/fault.h"

struct quota_pool {
    uint64_t limit_each;
    uint64_t limit_total;
    uint64_t used;
    bool waived; /* while loading, and during a trial: nothing is refused */
    struct slab_pool slabs;
};

struct quota {
    struct quota_pool *pool;
    uint64_t used;
};

/* Added to every allocation, for malloc's header and the object's slots in heaps and tables. */
#define QUOTA_OVERHEAD 48

bool quota_charge(struct quota *quota, size_t bytes, struct fault *fault);

static inline bool quota_has_room(const struct quota *quota, size_t bytes)
{
    const struct quota_pool *pool = quota->pool;
    return pool->waived ||
           (quota->used + bytes <= pool->limit_each && pool->used + bytes <= pool->limit_total);
}

/* For what must work even at the limit. */
static inline void quota_force(struct quota *quota, size_t bytes)
{
    quota->used += bytes;
    quota->pool->used += bytes;
}

static inline void quota_refund(struct quota *quota, uint64_t bytes)
{
    assert(quota->used >= bytes);
    quota->used -= bytes;
    quota->pool->used -= bytes;
}

/* A change that both takes and frees memory is made as a trial: nothing is refused while it lasts,
 * and quota_admits judges the sum afterwards. */
struct quota_trial {
    uint64_t used;
    bool was_waived;
};

static inline struct quota_trial quota_begin_trial(struct quota *quota)
{
    const struct quota_trial trial = {quota->used, quota->pool->waived};
    quota->pool->waived = true;
    return trial;
}

static inline void quota_end_trial(struct quota *quota, struct quota_trial trial)
{
    quota->pool->waived = trial.was_waived;
}

/* Whether, once `credit` more bytes are freed, the namespace is within the limits or at least no
 * larger than before the trial. */
bool quota_admits(const struct quota *quota, struct quota_trial trial, size_t credit,
                  struct fault *fault);

/* Charged memory, not cleared. NULL, with the fault set, if refused. */
void *quota_allocate(struct quota *quota, size_t size, struct fault *fault);

/* Takes NULL. */
void quota_free(struct quota *quota, void *memory, size_t size);

/* The table's object with this name. If there is none, it adds a charged one of `size` bytes and
 * the name's, which is zero but for its link and its name. NULL, with the fault set, if refused. */
void *quota_find_or_add(struct quota *quota, struct table *table, size_t size, struct text name,
                        struct fault *fault);

/* Takes such an object out of its table, and frees it. */
void quota_remove(struct quota *quota, struct table *table, size_t size, struct table_link *object);

/* A charged copy of `text`, which may be absent. */
bool quota_copy(struct quota *quota, struct text text, struct text *copy, struct fault *fault);

/* What a copy of `text` is charged. */
static inline size_t quota_cost_of(struct text text)
{
    return text.bytes ? text.length + QUOTA_OVERHEAD : 0;
}

static inline void quota_free_copy(struct quota *quota, struct text *copy)
{
    if (!copy->bytes)
        return;
    quota_refund(quota, quota_cost_of(*copy));
    slab_free_copy(*copy);
    *copy = (struct text){0};
}
