/* Sizing for arrays whose length changes by one at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Doubles or halves `items` so that it fits `needed` without much waste, and gives its new place.
 * If it cannot grow, `*capacity` stays below `needed`. */
void *array_fit(void *items, uint32_t *capacity, uint32_t needed, size_t item_size);
