/* Compares payloads, whose numbers can be too large for a JSON library. */
#pragma once

#include "daemon/base/hash.h"

/* Whether two compact values differ at most in the order of their keys. It compares 64-bit hashes
 * under the secret `seed`, so as to take linear time and no memory. */
bool payload_equal(const struct hash_seed *seed, struct text a, struct text b);
