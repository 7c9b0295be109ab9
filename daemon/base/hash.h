/* SipHash-1-3: with a secret seed, a client cannot choose names that collide. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

struct hash_seed {
    uint64_t words[2];
};

uint64_t hash_bytes(const struct hash_seed *seed, struct text text);

/* The `n`th of a stream of random numbers. */
uint64_t hash_number(const struct hash_seed *seed, uint64_t n);
