/* FNV-1a, for names made from text. Users' files and stores keep them, so it must never change. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

#define DIGEST_START UINT32_C(2166136261)

static inline uint32_t digest_add(uint32_t digest, struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        digest = (digest ^ (uint8_t)text.bytes[i]) * UINT32_C(16777619);
    return (digest ^ '\n') * UINT32_C(16777619);
}
