#include "daemon/base/array.h"

#include <stdlib.h>

enum {
    NOT_WORTH_SHRINKING = 32
};

void *array_fit(void *items, uint32_t *capacity, uint32_t needed, size_t item_size)
{
    uint32_t wanted;
    if (needed > *capacity && *capacity <= UINT32_MAX / 2)
        wanted = *capacity ? *capacity * 2 : 2;
    else if (needed < *capacity / 4 && *capacity > NOT_WORTH_SHRINKING)
        wanted = *capacity / 2;
    else
        return items;

    void *moved = reallocarray(items, wanted, item_size);
    if (!moved)
        return items;
    *capacity = wanted;
    return moved;
}
